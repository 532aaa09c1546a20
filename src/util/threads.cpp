#include "util/threads.hpp"

#include "util/proc.hpp"
#include "util/worker_thread.hpp"

#include <algorithm>
#include <array>
#include <ctime>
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
using Descriptor = std::array<const void *, 160>;

Descriptor descriptor_of(int tid) {
    Descriptor words{};
    std::uintptr_t robust_list = 0;
    std::size_t size = 0;
    if (syscall(SYS_get_robust_list, tid, &robust_list, &size) == 0)
        proc::read_memory(robust_list, std::as_writable_bytes(std::span(words)));
    return words;
}

// A thread may start another and end while the folder is read. But if all that were listed outlive
// a count that agrees with them, then at that moment there was no other.
std::vector<ThreadId> threads_if_steady() {
    const std::vector<int> listed = proc::numbered_entries("/proc/self/task");
    const auto process = proc::read_stat("/proc/self/stat");
    if (!process || process->threads != listed.size()) return {};
    std::vector<ThreadId> threads;
    for (const int tid : listed) {
        const auto stat = proc::read_stat(task_file(tid, "stat"));
        if (!stat) return {};
        threads.push_back({tid, stat->started});
    }
    return threads;
}

} // namespace

std::vector<ThreadId> process_threads() {
    constexpr int most_tries = 4;
    std::vector<ThreadId> threads;
    for (int tries = 0; threads.empty() && tries < most_tries; tries++)
        threads = threads_if_steady();
    std::ranges::sort(threads);
    return threads;
}

// The descriptor's layout is private, so the field is found by its value in our own.
const void *start_routine_of(int tid) {
    const Descriptor own = descriptor_of(gettid());
    const auto *field = std::ranges::find(own, reinterpret_cast<const void *>(&run_worker));
    return field == own.end() ? nullptr : descriptor_of(tid).at(field - own.begin());
}

std::optional<ThreadUse> thread_use(int tid) {
    const auto stat = proc::read_stat(task_file(tid, "stat"));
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
