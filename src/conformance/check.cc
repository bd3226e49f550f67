#include <conformance/check.h>

#include <sstream>

#include <util/group/runtime/backoff.h>

namespace sc::conformance {

std::string Check::title() const {
  return "the check \"" + name_ + "\" on rank " + std::to_string(grp_->me()) + " of " +
         std::to_string(grp_->n()) + " (" + grp_->class_name() + ", " +
         grp_->topology()->class_name() + ")";
}

void Check::run(const std::function<void()>& body) const {
  try {
    body();
  } catch (const ConformanceError&) {
    throw;
  } catch (SCException& error) {
    error.elaborate() << "in " << title();
    throw;
  }
}

void Check::fail(const std::string& fault) const {
  throw ConformanceError(title() + " fails: " + fault);
}

void Check::poll(const std::string& awaited, const std::function<bool()>& is_done,
                 double patience) const {
  detail::Backoff backoff(0);
  for (bool is_late = false; !is_done();) {
    if (is_late)
      fail((std::ostringstream() << "waited " << patience << " s for " << awaited).str());
    is_late = backoff.rest() > std::chrono::duration<double>(patience);
  }
}

}  // namespace sc::conformance
