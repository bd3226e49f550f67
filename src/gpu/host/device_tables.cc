#include <gpu/host/device_tables.h>

#include <algorithm>
#include <string>

#include <util/group/errors.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {
namespace {

using sc::detail::line_bytes;

std::size_t mailbox_bytes(const TeamState& team) {
  return mailroom_bytes / 2 / team.n / (2 * line_bytes) * (2 * line_bytes);
}

class Translator {
 public:
  Translator(const Schedule& schedule, const TeamState& team, const TeamTable& table)
      : schedule_(schedule),
        team_(team),
        table_(table),
        nsent_(team.n),
        nreceived_(team.n),
        nstaged_(schedule.nstep + 1) {}

  DeviceTables translate(std::size_t packet_bytes) {
    for (const Pass& pass : schedule_.passes) add(pass);
    const auto needs_work_space = [](const Route& route) {
      return route.is_sink &&
             (route.place.is_peer() ? !route.lendable : route.place == Place::scratch());
    };
    tables_.head = {schedule_.nblock,
                    schedule_.width,
                    schedule_.nstep,
                    count(tables_.routes),
                    count(tables_.passes),
                    count(tables_.batches),
                    schedule_.fingerprint,
                    static_cast<std::uint16_t>(packet_bytes),
                    std::ranges::none_of(tables_.routes, needs_work_space)};
    if (tables_.batches.empty()) tables_.batches.emplace_back();
    return std::move(tables_);
  }

 private:
  static int count(const auto& entries) { return static_cast<int>(entries.size()); }

  /// The batch that `pass` joins, or opens.
  Batch& batch_for(const Pass& pass, bool is_send) {
    const int nport = pass.nsource + pass.nsink;
    if (nport > most_routes) {
      throw TopologyError("a fold has more than the " + std::to_string(most_routes) +
                          " operands and results that a kernel takes");
    }
    std::vector<Batch>& batches = tables_.batches;
    if (batches.empty() || batches.back().step != pass.step || is_send != in_sends_ ||
        batches.back().npass == most_batch_passes || batches.back().nroute + nport > most_routes) {
      batches.push_back(
          {count(tables_.passes), 0, count(tables_.routes), 0, pass.step, 0, false, false, true});
    }
    in_sends_ = is_send;
    return batches.back();
  }

  void add(const Pass& pass) {
    const auto ports =
        std::span(schedule_.ports).subspan(pass.first_port, pass.nsource + pass.nsink);
    const Port& first_sink = ports[pass.nsource];
    const bool is_send = first_sink.place.is_peer() && first_sink.step == pass.step;
    Batch& batch = batch_for(pass, is_send);
    for (const DevicePass& earlier : std::span(tables_.passes).subspan(batch.first_pass)) {
      batch.independent &= is_send || !earlier.blocks.overlaps(pass.blocks);
    }
    batch.overwrites_loans |= pass.overwrites_loans;
    const int first_route = count(tables_.routes);
    DevicePass& added = tables_.passes.emplace_back(
        DevicePass{pass.blocks, first_route, pass.nsource, pass.nsink,
                   first_route + (first_sink.place.is_peer() ? 0 : pass.nsource), 0});
    if (pass.ntarget > 0) {
      batch.sends = true;
      batch.send_step = ports.back().step;
      added.nblock_staged_before = nstaged_[batch.send_step];
      nstaged_[batch.send_step] += pass.blocks.count;
    }
    for (int i = 0; i < count(ports); ++i)
      add_route(ports[i], pass, i >= pass.nsource, batch.npass);
    batch.nroute += count(ports);
    ++batch.npass;
  }

  void add_route(const Port& port, const Pass& pass, bool is_sink, int pass_in_batch) {
    Route& route = tables_.routes.emplace_back(Route{nullptr, port.place, 0, pass.blocks, is_sink,
                                                     port.lendable, port.writable,
                                                     static_cast<std::uint8_t>(pass_in_batch)});
    if (!port.place.is_peer()) return;
    const int peer = port.place.valid_rank();
    route.mailbox = table_.bases[is_sink ? peer : team_.me] + team_.mailrooms +
                    (is_sink ? team_.me : peer) * mailbox_bytes(team_);
    int& nblock = (is_sink ? nsent_ : nreceived_)[peer];
    route.nblock_before = nblock;
    nblock += pass.blocks.count;
  }

  const Schedule& schedule_;
  const TeamState& team_;
  const TeamTable& table_;
  DeviceTables tables_{};
  bool in_sends_ = false;
  // Blocks so far, by peer and by step.
  std::vector<int> nsent_;
  std::vector<int> nreceived_;
  std::vector<int> nstaged_;
};

}  // namespace

std::size_t most_packet_bytes(std::span<const Pattern> patterns, const TeamState& team) {
  std::size_t most_blocks_a_pair = 1;
  for (const Pattern& pattern : patterns) {
    for (const bool in_place : {false, true}) {
      const Schedule schedule = compile(pattern, in_place);
      if (schedule.passes.size() > most_packet_passes || schedule.ports.size() > most_routes)
        return 0;
    }
    std::vector<std::size_t> nsent(team.n);
    for (const Step& step : pattern.steps) {
      for (const Step::Send& send : step.sends) nsent[send.target] += send.blocks.count;
    }
    most_blocks_a_pair = std::max(most_blocks_a_pair, std::ranges::max(nsent));
  }
  const std::size_t payload = mailbox_bytes(team) / sizeof(Packet) * packet_payload;
  return std::min(payload / most_blocks_a_pair, team.step_bytes / patterns[0].width) / line_bytes *
         line_bytes;
}

DeviceTables device_tables(const Schedule& schedule, std::size_t packet_bytes,
                           const TeamState& team, const TeamTable& table) {
  return Translator(schedule, team, table).translate(packet_bytes);
}

}  // namespace sc::gpu::detail
