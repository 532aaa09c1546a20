#include "util/process/signal_handlers.hpp"

#include "util/process/proc.hpp"

#include <algorithm>
#include <csignal>
#include <span>
#include <vector>

namespace exeunt {
namespace {

constexpr int last_signal = 64;

SignalSet bit_of(int signal) {
    return SignalSet{1} << (signal - 1);
}

// A word that the kernel puts into every signal frame.
std::uint64_t signal_frame_mark([[maybe_unused]] const struct sigaction &action) {
#if defined(__aarch64__)
    return std::uint64_t{sizeof(fpsimd_context)} << 32 | FPSIMD_MAGIC;
#else
    return reinterpret_cast<std::uintptr_t>(action.sa_restorer);
#endif
}

// Far deeper than any engine's calls go.
bool stack_holds(const void *stack_pointer, std::uint64_t word) {
    constexpr std::uintptr_t page = 4096; // the smallest, so a read never spans two of any size
    constexpr int most_pages = 128;
    std::vector<std::uint64_t> words(page / sizeof word);
    auto end = reinterpret_cast<std::uintptr_t>(stack_pointer) / sizeof word * sizeof word;
    for (int pages = 0; pages < most_pages; pages++) {
        const std::uintptr_t begin = (end - 1) / page * page;
        const auto part = std::span(words).first((end - begin) / sizeof word);
        // If even the first cannot be read, nothing is known.
        if (proc::read_memory(begin, std::as_writable_bytes(part)) == 0) return pages == 0;
        if (std::ranges::count(part, word) > 0) return true;
        end = begin;
    }
    return false;
}

} // namespace

SignalSet own_blocked_signals() {
    sigset_t mask{};
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    SignalSet blocked = 0;
    for (int signal = 1; signal <= last_signal; signal++)
        if (sigismember(&mask, signal) == 1) blocked |= bit_of(signal);
    return blocked;
}

// A handler's signal is blocked while it runs, and its frame is on the stack. Neither is enough
// alone: programs block signals themselves, and a frame outlasts its handler.
bool may_be_in_signal_handler(int tid, const void *stack_pointer, SignalSet usually_blocked) {
    const std::string status =
        proc::read_file("/proc/self/task/" + std::to_string(tid) + "/status");
    const SignalSet newly_blocked = proc::number_after(status, "SigBlk:\t", 16) & ~usually_blocked;
    std::uint64_t mark = 0;
    for (int signal = 1; signal <= last_signal; signal++) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0) continue;
        const bool blocked = (newly_blocked & bit_of(signal)) != 0;
        if (!blocked && (action.sa_flags & SA_NODEFER) == 0) continue;
        // Libraries catch crashes on a stack of their own, and those handlers do not return to MPI.
        const bool is_crash = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL ||
                              signal == SIGFPE || signal == SIGABRT;
        const bool is_caught = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        if ((action.sa_flags & SA_ONSTACK) != 0 && !is_crash &&
            (is_caught || (action.sa_flags & SA_RESETHAND) != 0))
            return true;
        mark = std::max(mark, signal_frame_mark(action));
    }
    return mark != 0 && stack_holds(stack_pointer, mark);
}

} // namespace exeunt
