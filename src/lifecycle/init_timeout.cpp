#include "lifecycle/init_timeout.hpp"

#include "lifecycle/notices.hpp"
#include "lifecycle/state.hpp"
#include "report/output.hpp"
#include "util/exit_status.hpp"
#include "util/job.hpp"
#include "util/settings.hpp"

#include <bit>

namespace exeunt::lifecycle {
namespace {

using std::chrono::milliseconds;

// The engine's own init has just brought the ranks together, so a few seconds is long. A large
// job gets more, for the connections that its first collective makes.
milliseconds patience() {
    const auto doublings = std::bit_width(static_cast<unsigned>(job().ranks));
    return std::min(settings().stall, milliseconds(3000 + 1000 * doublings));
}

} // namespace

InitTimeout::InitTimeout(void (*abort_job)(int status)) {
    if (job().ranks == 1 || settings().stall == milliseconds(0)) return;
    try {
        thread_ = WorkerThread("exeunt-init", [this, abort_job] { wait(abort_job); });
    } catch (const std::system_error &) { // the watch will fail likewise, and say so
    }
}

InitTimeout::~InitTimeout() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard guard(lock_);
        all_came_ = true;
    }
    came_.notify_one();
    thread_.join();
}

// In steps, so that time for which the job was stopped counts as one step.
bool InitTimeout::all_come_within(milliseconds time) {
    constexpr milliseconds step{100};
    std::unique_lock guard(lock_);
    for (; time > milliseconds(0); time -= step)
        if (came_.wait_for(guard, step, [this] { return all_came_; })) return true;
    return false;
}

void InitTimeout::wait(void (*abort_job)(int status)) {
    if (all_come_within(std::max(patience(), milliseconds(1000)))) return;
    const bool ends = settings().on_stall == OnStall::abort;
    report::publish(make_notice(
        ends ? report::Severity::error : report::Severity::warning, "init-stall",
        "stall: " + call_at(job().world_began.get()) + " is still waiting for other ranks", {},
        {"This is a guess: some ranks may be running on the bare engine, and all must run on "
         "Exeunt.",
         "Start every rank with Exeunt's mpiexec, or with `exeunt run`."}));
    if (!ends) return;
    report::let_launcher_read();
    state.disown();
    abort_job(exit_status::hang);
}

} // namespace exeunt::lifecycle
