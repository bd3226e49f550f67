#include <util/group/runtime/call_log.h>

#include <iomanip>
#include <sstream>

#include <util/group/runtime/call_record.h>

namespace sc::detail {

void CallLog::add(const Call& call, std::size_t nbyte, Clock::time_point start) {
  const Clock::duration taken = Clock::now() - start;
  const std::string name = call_name(call.collective, call.operation, call.uneven != nullptr) +
                           (call.collective == Collective::reduce ? " to a target" : "");
  const std::scoped_lock lock(mutex_);
  Totals& totals = totals_[name];
  ++totals.ncall;
  totals.nbyte += nbyte;
  totals.time += taken;
}

std::string CallLog::table() const {
  std::ostringstream text;
  const auto line = [&](const auto& name, const auto& ncall, const auto& nbyte, const auto& time) {
    text << "scmsg:   " << std::left << std::setw(28) << name << std::right << std::setw(12)
         << ncall << std::setw(18) << nbyte << std::setw(14) << std::fixed << time << '\n';
  };
  line("collective", "calls", "bytes", "seconds");
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, totals] : totals_)
    line(name, totals.ncall, totals.nbyte, totals.time.count());
  return text.str();
}

}  // namespace sc::detail
