// The picture of `scmsg explain`.
#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <tuple>

#include <boost/format.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <bin/explanation.h>

namespace sc::command {
namespace {

using boost::format;
using std::to_string;

constexpr int margin = 16;
constexpr int left = 84;
constexpr int top = 104;
constexpr int step_width = 140;
constexpr int rank_height = 50;
constexpr int label_height = 13;
constexpr int most_steps = 128;
/// Generous, since the viewer chooses the font.
constexpr int letter_width = 8;

/// Leaves out bytes that are not UTF-8, and characters that XML forbids.
std::string as_xml(const std::string& text) {
  std::string xml;
  for (const char32_t letter : boost::locale::conv::utf_to_utf<char32_t>(text)) {
    if (letter < ' ' || letter == 0xfffe || letter == 0xffff) continue;
    const bool is_plain = letter < 127 && letter != '<' && letter != '>' && letter != '&';
    xml += is_plain ? std::string(1, static_cast<char>(letter)) : "&#" + to_string(letter) + ";";
  }
  return xml;
}

/// "3", "0-3", "1,5" or "1,3..7".
std::string label_of(BlockSet blocks) {
  std::string first = to_string(blocks.first);
  if (blocks.count == 1) return first;
  if (blocks.stride == 1) return first + "-" + to_string(blocks.last());
  return first + "," + to_string(blocks[1]) +
         (blocks.count == 2 ? "" : (blocks.count == 3 ? "," : "..") + to_string(blocks.last()));
}

int x_after(int step) { return left + step * step_width; }
int y_of(int rank) { return top + rank * rank_height; }

void write(std::ostream& out, int x, int y, const char* attributes, const std::string& text) {
  out << format("<text x='%d' y='%d'%s>%s</text>\n") % x % y % attributes % as_xml(text);
}

void draw_grid(std::ostream& out, const detail::Placement& placement, int nstep) {
  const int bottom = y_of(placement.nproc() - 1) + rank_height / 2;
  for (int step = 1; step <= nstep; ++step) {
    if (step % 2 == 1) {
      out << format("<rect x='%d' y='%d' width='%d' height='%d' fill='#f1f4f8'/>\n") %
                 x_after(step - 1) % (top - 42) % step_width % (bottom - top + 42);
    }
    write(out, x_after(step) - step_width / 2, top - 26, " text-anchor='middle'",
          "step " + to_string(step));
  }
  for (int rank = 0; rank < placement.nproc(); ++rank) {
    out << format("<path d='M%d %dH%d' stroke='#b8c0cc'/>\n") % left % y_of(rank) % x_after(nstep);
    write(out, margin, y_of(rank) + 4, "", "rank " + to_string(rank));
    if (placement.nnode == 1) continue;
    write(out, margin, y_of(rank) + 18, " fill='#667'", "node " + to_string(placement.nodes[rank]));
  }
}

/// A point `percent` of the way along a message's arrow.
std::pair<int, int> along(const detail::TimedMessage& message, int percent) {
  return {x_after(message.step - 1) + step_width * percent / 100,
          y_of(message.sender) + (message.target - message.sender) * rank_height * percent / 100};
}

void draw_arrow(std::ostream& out, const detail::TimedMessage& message) {
  const auto [x, y] = along(message, 0);
  const auto [head_x, head_y] = along(message, 100);
  out << format("<path d='M%d %dL%d %d' stroke='#1f5fa8' marker-end='url(#head)'/>\n") % (x + 4) %
             y % (head_x - 4) % head_y;
}

struct Label {
  int x;
  int y;
  int width;
};

/// Puts it at the first place along the arrow that is clear of the `earlier` labels. The middle
/// comes last, since the arrows of an exchange cross there.
Label draw_label(std::ostream& out, const detail::TimedMessage& message,
                 const std::vector<Label>& earlier) {
  const std::string text = label_of(message.blocks);
  Label label{0, 0, 7 * static_cast<int>(text.size()) + 4};
  const auto collides = [&](const Label& other) {
    return 2 * std::abs(other.x - label.x) < other.width + label.width &&
           std::abs(other.y - label.y) <= label_height;
  };
  for (const int percent : {28, 12, 72, 20, 80, 38, 62, 50}) {
    std::tie(label.x, label.y) = along(message, percent);
    if (std::ranges::none_of(earlier, collides)) break;
  }
  out << format(
             "<rect x='%d' y='%d' width='%d' height='%d' rx='3' fill='white' stroke='#1f5fa8' "
             "stroke-width='0.5'/>") %
             (label.x - label.width / 2) % (label.y - 7) % label.width % label_height;
  write(out, label.x, label.y + 3, " text-anchor='middle' font-size='10'", text);
  return label;
}

}  // namespace

void draw(std::ostream& out, const Explanation& explanation, const detail::Placement& placement,
          const std::string& title) {
  const std::vector<detail::TimedMessage> messages = detail::timed_messages(explanation.patterns);
  const int nstep = detail::steps_of(messages);
  if (nstep > most_steps) {
    throw InputError("a picture has room for " + to_string(most_steps) +
                     " steps, and this schedule takes " + to_string(nstep) + "; try fewer ranks");
  }
  const int nblock = explanation.patterns[0].nblock;
  const std::string caption =
      explanation.component() + (": " + explanation.schedule()) +
      (nblock > 1 ? ". Arrows name the blocks that they carry, of " + to_string(nblock) + "."
                  : ". Each arrow carries all the data.");
  const int text_width = letter_width * static_cast<int>(std::max(title.size(), caption.size()));
  out << format(
             "<svg xmlns='http://www.w3.org/2000/svg' width='%1%' height='%2%' "
             "viewBox='0 0 %1% %2%' font-family='sans-serif' font-size='13'>\n"
             "<title>%3%</title>\n"
             "<defs><marker id='head' markerWidth='9' markerHeight='8' refX='9' refY='4' "
             "orient='auto'><path d='M0 0L9 4L0 8z' fill='#1f5fa8'/></marker></defs>\n"
             "<rect width='%1%' height='%2%' fill='white'/>\n") %
             (std::max(x_after(nstep), margin + text_width) + margin) %
             (y_of(placement.nproc()) - rank_height / 2 + margin) % as_xml(title);
  write(out, margin, 26, " font-weight='bold'", title);
  write(out, margin, 46, "", caption);
  draw_grid(out, placement, nstep);
  for (const detail::TimedMessage& message : messages) draw_arrow(out, message);
  if (nblock > 1) {
    std::vector<Label> labels;
    labels.reserve(messages.size());
    for (const auto& message : messages) labels.push_back(draw_label(out, message, labels));
  }
  out << "</svg>\n";
}

}  // namespace sc::command
