#include "watch/capture/threads/thread_stack.hpp"

#include "report/debug_log.hpp"
#include "symbolize/frame_pointer.hpp"
#include "symbolize/thread.hpp"
#include "util/job.hpp"
#include "watch/capture/threads/engine_threads.hpp"
#include "watch/capture/threads/thread_pause.hpp"
#include "watch/track/tracker.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace exeunt::watch {

namespace {

using namespace std::chrono_literals;
using report::ThreadActivity;
using report::ThreadStack;
using std::chrono::steady_clock;
using symbolize::SourceFrame;

// A running thread must get a core, and keep it until a clock tick.
constexpr auto longest_capture = 1s;
constexpr auto retry_pause = 500us;
// Long enough to tell a thread that works from one that sleeps.
constexpr auto busy_interval = 50ms;

constinit std::atomic<bool> interruption_claimed = false;
constinit std::atomic<const void *> interrupted_context = nullptr;
constinit std::atomic<int> interrupted_thread = 0;

struct Sample {
    ThreadRegisters registers;
    std::vector<std::uint64_t> pcs;
};

bool is_among(long number, std::initializer_list<long> numbers) {
    return std::ranges::count(numbers, number) > 0;
}

// The descriptor is their first argument.
bool acts_on_descriptor(long call) {
    return is_among(call, {SYS_read,       SYS_write,    SYS_readv,   SYS_writev,  SYS_pread64,
                           SYS_pwrite64,   SYS_preadv,   SYS_pwritev, SYS_fsync,   SYS_fdatasync,
                           SYS_flock,      SYS_fcntl,    SYS_ioctl,   SYS_close,   SYS_fstat,
                           SYS_getdents64, SYS_sendfile, SYS_accept,  SYS_accept4, SYS_connect,
                           SYS_recvfrom,   SYS_recvmsg,  SYS_sendto,  SYS_sendmsg});
}

// Their first argument is zero if they watch no descriptor, which is one way to sleep.
bool polls_descriptors(long call) {
#ifdef SYS_poll
    if (is_among(call, {SYS_poll, SYS_select, SYS_epoll_wait})) return true;
#endif
    return is_among(call, {SYS_ppoll, SYS_pselect6, SYS_epoll_pwait});
}

bool only_sleeps(long call) {
#ifdef SYS_pause
    if (call == SYS_pause) return true;
#endif
    return is_among(call, {ThreadRegisters::interrupted_sleep, SYS_nanosleep, SYS_clock_nanosleep,
                           SYS_restart_syscall, SYS_rt_sigsuspend, SYS_rt_sigtimedwait});
}

ThreadActivity activity_of(const ThreadRegisters &registers) {
    const long call = registers.system_call;
    if (is_among(call, {ThreadRegisters::no_system_call, SYS_sched_yield}))
        return ThreadActivity::computes;
    if (only_sleeps(call) || (polls_descriptors(call) && registers.first_argument == 0))
        return ThreadActivity::sleeps;
    if (acts_on_descriptor(call) || polls_descriptors(call) ||
        is_among(call, {SYS_openat, SYS_newfstatat, SYS_msync, SYS_sync, SYS_io_getevents}))
        return ThreadActivity::waits_for_io;
    if (call == SYS_futex) return ThreadActivity::waits_for_thread;
    return is_among(call, {SYS_wait4, SYS_waitid}) ? ThreadActivity::waits_for_child
                                                   : ThreadActivity::in_system_call;
}

std::string file_of(const ThreadRegisters &registers) {
    if (!acts_on_descriptor(registers.system_call)) return {};
    const std::string link = "/proc/self/fd/" + std::to_string(registers.first_argument);
    std::array<char, PATH_MAX> path{};
    return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

std::optional<Sample> sample_if_asleep(int tid) {
    const auto before = sleeping_registers(tid);
    if (!before) return std::nullopt;
    auto pcs = symbolize::walk_stack_without_frame_pointer(before->caller);
    const auto after = sleeping_registers(tid);
    if (!after || after->caller.stack_pointer != before->caller.stack_pointer ||
        after->caller.return_address != before->caller.return_address)
        return std::nullopt;
    return Sample{*before, std::move(pcs)};
}

// It gives up if the thread goes to sleep, or moves on before its stack has been walked.
std::optional<Sample> sample_running(int tid, steady_clock::time_point deadline) {
    const ThreadPause pause(tid);
    do {
        std::this_thread::sleep_for(retry_pause);
        // The thread sleeps in the handler too, so this is read first.
        const bool asleep = sleeping_registers(tid).has_value();
        if (auto registers = pause.registers()) {
            registers->system_call = ThreadRegisters::no_system_call;
            auto pcs = symbolize::walk_stack(registers->caller);
            if (!pause.registers()) return std::nullopt;
            return Sample{*registers, std::move(pcs)};
        }
        if (asleep) break;
    } while (pause.possible() && steady_clock::now() < deadline);
    return std::nullopt;
}

std::optional<Sample> sample(int tid) {
    symbolize::walk_stack({}); // this loads the plugin, which no paused thread should wait for
    const auto deadline = steady_clock::now() + longest_capture;
    do {
        if (interrupted_thread == tid) {
            const ThreadRegisters registers = interrupted_registers(interrupted_context);
            return Sample{registers, symbolize::walk_stack(registers.caller)};
        }
        auto found =
            sleeping_registers(tid) ? sample_if_asleep(tid) : sample_running(tid, deadline);
        if (found && interrupted_thread != tid) return found;
    } while (steady_clock::now() < deadline && thread_use(tid));
    return std::nullopt;
}

// The C library knows its functions by inner names, such as "__GI___libc_read".
std::string public_name(const SourceFrame &frame) {
    std::string_view name = frame.function;
    if (frame.module.find("/libc.so") == std::string::npos) return frame.function;
    for (const std::string_view prefix : {"__GI_", "__libc_", "_IO_", "_", "_", "_"})
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    return std::string(name);
}

// The stack is to begin at the program's own line. Of the frames below that, only the function
// that the program called says anything.
void fold_library_frames(ThreadStack &stack) {
    std::vector<SourceFrame> &frames = stack.frames;
    const auto own = frames.begin() + symbolize::users_frame(frames);
    if (own == frames.end()) return;
    stack.library_call =
        own->via.empty() && own != frames.begin() ? public_name(own[-1]) : own->via;
    frames.erase(frames.begin(), own);
}

// The one that started MPI, unless it has ended.
int calling_thread() {
    if (thread_use(job().main_thread)) return job().main_thread;
    for (const Slot *slot : tracker.slots.all())
        if (slot->thread_id != 0) return slot->thread_id;
    return getpid();
}

// Zero if no other thread of the program runs.
int busiest_thread_but(int waiting) {
    const auto cpu_ns = [](int tid) { return thread_use(tid).value_or(ThreadUse{}).cpu_ns; };
    std::vector<std::pair<std::uint64_t, int>> threads;
    for (const ThreadId &thread : program_threads(Modules()))
        if (thread.tid != waiting) threads.emplace_back(cpu_ns(thread.tid), thread.tid);
    if (threads.empty()) return 0;
    std::this_thread::sleep_for(busy_interval);
    for (auto &[used, tid] : threads) used = std::max(cpu_ns(tid), used) - used;
    const auto [used, tid] = std::ranges::max(threads);
    return used > 0 ? tid : 0;
}

} // namespace

ThreadStack capture_stack(int tid) {
    const std::optional<Sample> found = sample(tid);
    if (!found) {
        report::debug_log("thread ", tid, " has no stack: it neither slept nor could be paused");
        return {};
    }
    ThreadStack stack = {activity_of(found->registers), file_of(found->registers), "",
                         symbolize::frames_of_thread(tid, found->pcs)};
    fold_library_frames(stack);
    return stack;
}

std::vector<ThreadStack> capture_stacks_outside_mpi() {
    const int caller = calling_thread();
    std::vector<ThreadStack> stacks = {capture_stack(caller)};
    if (stacks.front().activity == ThreadActivity::waits_for_thread)
        if (const int busiest = busiest_thread_but(caller); busiest != 0)
            stacks.push_back(capture_stack(busiest));
    return stacks;
}

void note_interrupted_thread(const void *context) {
    if (interruption_claimed.exchange(true)) return;
    interrupted_context = context;
    interrupted_thread = gettid();
}

} // namespace exeunt::watch
