#include "util/process/threads.hpp"

#include "util/process/proc.hpp"
#include "util/process/process_id.hpp"
#include "util/process/worker_thread.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace exeunt {

namespace {

std::string task_file(int tid, const char *name) {
    return "/proc/self/task/" + std::to_string(tid) + "/" + name;
}

// What pthread_getcpuclockid computes, which has no form that takes a thread id. The encoding
// is the kernel's ABI: the complemented id, then "one thread" and "scheduler's time".
clockid_t cpu_clock_of(int tid) {
    constexpr unsigned per_thread_scheduler_time = 6;
    return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | per_thread_scheduler_time);
}

// Part of glibc's descriptor of a thread, from the one field whose address the kernel knows.
using ThreadDescriptor = std::array<const void *, 160>;

// Zero if there is no such thread.
std::uintptr_t robust_list_of(int tid) {
    std::uintptr_t address = 0;
    std::size_t size = 0;
    return syscall(SYS_get_robust_list, tid, &address, &size) == 0 ? address : 0;
}

ThreadDescriptor descriptor_of(int tid) {
    return proc::read_value<ThreadDescriptor>(robust_list_of(tid));
}

// A thread may start another and end while the folder is read. But if all that were listed outlive
// a count that agrees with them, then at that moment there was no other.
std::vector<ThreadId> threads_if_steady() {
    const std::vector<int> listed = proc::numbered_entries("/proc/self/task");
    const auto process = proc::read_stat("/proc/self/stat");
    if (!process || process->threads != listed.size()) return {};
    std::vector<ThreadId> threads;
    for (const int tid : listed) {
        const auto stat = thread_stat(tid);
        if (!stat) return {};
        threads.push_back({tid, stat->started});
    }
    return threads;
}

} // namespace

std::vector<ThreadId> process_threads() {
    constexpr int most_tries = 4;
    std::vector<ThreadId> threads;
    if (!proc_shows_own_namespace()) return threads;
    for (int tries = 0; threads.empty() && tries < most_tries; tries++)
        threads = threads_if_steady();
    std::ranges::sort(threads);
    return threads;
}

// The descriptor's layout is private, so the field is found by its value in our own.
const void *start_routine_of(int tid) {
    const ThreadDescriptor own = descriptor_of(gettid());
    const auto *field = std::ranges::find(own, reinterpret_cast<const void *>(&run_worker));
    return field == own.end() ? nullptr : descriptor_of(tid).at(field - own.begin());
}

std::optional<proc::Stat> thread_stat(int tid) {
    return proc::read_stat(task_file(tid, "stat"));
}

// proc(5): "running", or the call's number and six arguments, then the stack pointer and program
// counter. In a page fault the number is -1, and there are no arguments.
std::optional<SystemCall> system_call_of(int tid) {
    const std::string text = proc::read_file(task_file(tid, "syscall"));
    if (text.empty()) return std::nullopt;
    std::vector<std::uint64_t> values;
    for (std::size_t at = 0; (at = text.find("0x", at)) != std::string::npos;)
        values.push_back(proc::leading_number(std::string_view(text).substr(at += 2), 16));
    SystemCall call;
    if (values.size() < 2) return call;
    call.stack_pointer = values[values.size() - 2];
    call.program_counter = values.back();
    if (values.size() < call.arguments.size()) return call;
    call.number = static_cast<long>(proc::leading_number(text));
    std::copy_n(values.begin(), call.arguments.size(), call.arguments.begin());
    return call;
}

// A join waits for the kernel to clear the id in the other thread's descriptor. That word lies just
// before the list of robust mutexes.
int thread_joined_by(int tid) {
    constexpr std::uintptr_t most_distance = 64;
    const SystemCall call = system_call_of(tid).value_or(SystemCall{});
    const auto [address, operation, value, timeout, second_address, mask] = call.arguments;
    const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
    const int other = static_cast<int>(value);
    const bool joins = call.number == SYS_futex && timeout == 0 &&
                       (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && other > 0 &&
                       thread_stat(other) && robust_list_of(other) - address <= most_distance;
    return joins ? other : 0;
}

std::optional<ThreadUse> thread_use(int tid) {
    const auto stat = thread_stat(tid);
    timespec cpu{};
    if (!stat || clock_gettime(cpu_clock_of(tid), &cpu) != 0) return std::nullopt;
    const std::string io = proc::read_file(task_file(tid, "io"));
    return ThreadUse{.asleep = stat->state == 'S',
                     .in_disk_wait = stat->state == 'D',
                     .stopped = stat->state == 'T' || stat->state == 't',
                     .cpu_ns = static_cast<std::uint64_t>(cpu.tv_sec) * 1'000'000'000 +
                               static_cast<std::uint64_t>(cpu.tv_nsec),
                     .io_bytes =
                         proc::number_after(io, "rchar: ") + proc::number_after(io, "wchar: ")};
}

} // namespace exeunt
