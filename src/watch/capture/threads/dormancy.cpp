#include "watch/capture/threads/dormancy.hpp"

#include "util/process/threads.hpp"
#include "watch/capture/threads/engine_threads.hpp"
#include "watch/capture/threads/wake_sources.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>

namespace exeunt::watch {
namespace {

// Their workers wait for a parallel region, which a signal handler does not begin.
constexpr auto thread_pools = std::to_array<std::string_view>(
    {"libgomp", "libomp", "libiomp", "libopenblas", "libscipy_openblas", "libblis", "libtbb"});

// How one thread waits.
struct Sleep {
    LimitReason limit = LimitReason::none;
    bool handler_could_end = false; // as with sem_post
};

bool was_started_by(int tid, std::span<const std::string_view> libraries, const Modules &modules) {
    const Module *module = modules.holding(start_routine_of(tid));
    return module != nullptr && module->is_among(libraries);
}

// The kernel shows the workers of io_uring as threads, and a main thread that has ended stays
// listed.
bool runs_no_code(const proc::Stat &stat) {
    constexpr std::uint64_t io_worker = 0x10; // PF_IO_WORKER
    return stat.state == 'Z' || (stat.flags & io_worker) != 0;
}

Sleep futex_sleep(int tid, const SystemCall &call) {
    const auto [address, operation, value, timeout, second_address, mask] = call.arguments;
    const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
    if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET && command != FUTEX_LOCK_PI)
        return {LimitReason::thread_in_system_call};
    if (timeout != 0) return {LimitReason::thread_has_timeout};
    if ((operation & FUTEX_PRIVATE_FLAG) != 0) return {.handler_could_end = true};
    return {thread_joined_by(tid) != 0 ? LimitReason::none : LimitReason::shared_futex};
}

Sleep sleep_of(int tid, const Modules &modules) {
    const auto call = system_call_of(tid);
    const auto stat = thread_stat(tid);
    if (stat && runs_no_code(*stat)) return {};
    if (!stat || stat->state != 'S') return {LimitReason::other_thread};
    if (!call) return {LimitReason::thread_unreadable};
    switch (call->number) {
    case SYS_futex:
        return futex_sleep(tid, *call);
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
        return {LimitReason::thread_has_timeout};
    case SYS_rt_sigtimedwait:
        // Julia's listener takes the signals that end or profile a process.
        if (was_started_by(tid, julia_runtime, modules)) return {};
        return {LimitReason::thread_awaits_signal};
    case SystemCall::none:
        return {LimitReason::other_thread};
    default:
        return {LimitReason::thread_in_system_call};
    }
}

} // namespace

// Timers and children come first. Once one has gone, the thread that it woke is no longer asleep.
LimitReason what_could_wake(std::span<const int> sleepers, const Modules &modules) {
    const LimitReason source = has_armed_timer()  ? LimitReason::armed_timer
                               : has_live_child() ? LimitReason::live_child
                                                  : LimitReason::none;
    bool handler_could_wake = false;
    for (const int tid : sleepers) {
        const Sleep sleep = sleep_of(tid, modules);
        if (sleep.limit != LimitReason::none) return sleep.limit;
        handler_could_wake = handler_could_wake || (sleep.handler_could_end &&
                                                    !was_started_by(tid, thread_pools, modules));
    }
    if (source != LimitReason::none) return source;
    if (handler_could_wake && catches_waking_signal(modules)) return LimitReason::signal_handler;
    // One that runs may hold a lock, such as malloc's, that a sleeper waits for.
    if (!engine_threads_sleep(modules)) return LimitReason::engine_thread_runs;
    return shares_engine_threads() ? LimitReason::shared_engine_threads : LimitReason::none;
}

} // namespace exeunt::watch
