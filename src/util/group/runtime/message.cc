#include <util/group/message.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <util/group/autotopology.h>
#include <util/group/component/ranking.h>
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/group_core.h>

namespace sc {
namespace {

ClassDesc MessageGrp_cd(
    typeid(MessageGrp), "MessageGrp", 1, "public DescribedClass",
    ClassDoc{
        "A group of ranks that exchange messages and run collectives.",
        {{"topology", "<AutoTopology>:()", "The MachineTopology that gives the schedules."},
         {"shared_memory", "yes", "Whether the ranks of a node talk through shared memory."},
         {"timeout", "0", "Seconds that a wait may last without progress; 0 for no limit."},
         {"gop_max", "0", "Lowers the bytes that a rank moves in a step; 0 leaves 256 KiB."},
         {"components", "[]", "CollectiveComponents that may serve calls, by priority."},
         {"debug", "no", "Whether rank 0 ends by printing calls, bytes and time by collective."}}});

}  // namespace

GroupOptions::GroupOptions() : topology(new AutoTopology) {}

GroupOptions::GroupOptions(const Ref<KeyVal>& keyval)
    : topology(keyval->object<MachineTopology>("topology")),
      shared_memory(keyval->get("shared_memory", true)),
      timeout(keyval->get("timeout", 0.0)),
      gop_max(keyval->get_size("gop_max", 0)) {
  if (topology.null()) topology = new AutoTopology;
  // The SC Toolkit's is a level.
  const bool is_level =
      keyval->stringvalue("debug").find_first_of("0123456789") != std::string::npos;
  debug = is_level ? keyval->get<double>("debug") > 0 : keyval->get("debug", false);
  if (!std::isgreaterequal(timeout, 0.0)) {
    keyval->reject("timeout", "a timeout is a number of seconds, or 0 for no limit");
  }
  const std::vector<std::string> listed = keyval->children("components");
  if (keyval->is_dangling("components") || keyval->classname("components") ||
      (listed.empty() && !keyval->stringvalue("components").empty())) {
    keyval->reject("components", "write a list of objects: components: [ <Class>: () ]");
  }
  for (const std::string& key : listed) {
    components.push_back(keyval->object<CollectiveComponent>("components:" + key));
  }
}

MessageGrp::MessageGrp(const GroupOptions& options)
    : topology_(options.topology), options_(options) {
  if (topology_.null()) throw ProgrammingError("MessageGrp: the topology is null");
}

MessageGrp::MessageGrp(const Ref<KeyVal>& keyval) : MessageGrp(GroupOptions(keyval)) {}

MessageGrp::~MessageGrp() {
  if (core_) core_->close();
}

void MessageGrp::initialize(int me, int n, std::optional<std::int64_t> node) {
  if (core_) throw ProgrammingError("initialize: this group has been initialized already");
  if (const auto fault = detail::fault_in_rank("rank", me, n)) {
    throw ProgrammingError("initialize: " + *fault);
  }
  me_ = me;
  n_ = n;
  Transport& transport = *this;
  core_ =
      std::make_shared<detail::GroupCore>(transport, me, n, node, options_, topology_, on_failure_);
  placement_ = core_->placement();
  open_components(nullptr);
}

void MessageGrp::open_components(const MessageGrp* parent) {
  const auto components = detail::components_of(options_.components, *topology_);
  // A component may wrap this group in a Ref before its creator has.
  reference();
  const std::shared_ptr<void> held(nullptr, [this](void*) { dereference(); });
  core_->open_components(*this, components, parent, parent ? parent->core_.get() : nullptr);
}

void MessageGrp::initialize_inert(int me, std::shared_ptr<const detail::Placement> placement,
                                  const char* why_not) {
  me_ = me;
  n_ = placement->nproc();
  placement_ = std::move(placement);
  why_inert_ = why_not;
}

detail::GroupCore& MessageGrp::core() const {
  if (!core_) [[unlikely]]
    throw ProgrammingError(why_inert_);
  return *core_;
}

int MessageGrp::node(int rank) const {
  if (const auto fault = detail::fault_in_rank("rank", rank, n_)) {
    throw ProgrammingError("node: " + *fault);
  }
  return placement_ ? placement_->nodes[rank] : 0;
}

int MessageGrp::nnode() const { return placement_ ? placement_->nnode : 1; }

bool MessageGrp::shares_memory_with(int rank) const {
  return node(rank) == node(me_) && core().has_node_memory();
}

bool MessageGrp::has_failed() const { return core_ && core_->has_failed(); }

void MessageGrp::leave(const std::optional<std::string>& cause) noexcept {
  if (core_) core_->leave(cause);
}

void MessageGrp::collective(const Call& call) { core().collective(call); }

void MessageGrp::submit(Call&& call, const detail::Division& division) {
  core().collective(call, division);
}

AsyncCollectives MessageGrp::async() { return AsyncCollectives(core()); }

MessageHandle AsyncCollectives::submit(const Call& call, std::shared_ptr<void> kept) {
  return core_.start(call, nullptr, std::move(kept));
}

MessageHandle AsyncCollectives::submit(const Call& call, const detail::Division& division,
                                       std::shared_ptr<void> kept) {
  return core_.start(call, &division, std::move(kept));
}

int AsyncCollectives::n() const { return core_.nproc(); }

void MessageGrp::move_message(const detail::Message& message, MessageInfo* info) {
  const MessageInfo found = core().transfer(message);
  if (info != nullptr) *info = found;
}

void MessageGrp::recv_value(const detail::Message& message, MessageInfo* info) {
  const MessageInfo found = core().transfer(message);
  if (std::cmp_not_equal(found.nbyte(), message.element_size)) {
    throw ProgrammingError("recv on rank " + std::to_string(me_) + ": the message from rank " +
                           std::to_string(found.sender()) + " has " +
                           std::to_string(found.nbyte()) + " bytes, but the value needs " +
                           std::to_string(message.element_size));
  }
  if (info != nullptr) *info = found;
}

MessageHandle MessageGrp::start_message(const detail::Message& message,
                                        std::shared_ptr<void> kept) {
  return core().start(message, std::move(kept));
}

int MessageGrp::probet(int sender, int type, MessageInfo* info) {
  const std::optional<MessageInfo> found = core().probe(sender, type);
  if (found && info != nullptr) *info = *found;
  return found.has_value();
}

Ref<ParsedKeyVal> MessageGrp::read_input(const std::string& path) {
  std::string text;
  Count header[2] = {0, 0};
  auto& [length, failed] = header;
  try {
    if (me_ == 0) text = ParsedKeyVal::read_file(path);
  } catch (const InputError& error) {
    text = error.what();
    failed = 1;
  }
  length = std::ssize(text);
  bcast(header, 2);
  text.resize(length);
  bcast(text);
  if (failed) throw InputError(text);
  Ref<ParsedKeyVal> input = new ParsedKeyVal;
  input->parse_string(text, path);
  return input;
}

std::vector<CollectiveModule*> MessageGrp::modules() const { return core().modules(); }

detail::Allocation MessageGrp::allocate_bytes(Count n, std::size_t element_size) {
  return core().allocate(n, element_size);
}

}  // namespace sc
