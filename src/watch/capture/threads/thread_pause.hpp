// Reads the registers of another thread of this process, and keeps a running one still for the
// moment that it takes to walk its stack. No system call of that thread is interrupted.
#pragma once

#include "symbolize/source.hpp"

#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>

namespace exeunt::watch {

struct ThreadRegisters {
    static constexpr long no_system_call = -1;
    static constexpr long interrupted_sleep = -2; // the kernel does not keep that call's number

    symbolize::CallerRegisters caller; // the frame pointer is 0 if it is not known
    long system_call = no_system_call;
    std::uint64_t first_argument = 0;
};

// From the third argument of a signal handler. It is async-signal-safe.
ThreadRegisters interrupted_registers(const void *context);

// Nothing unless the thread sleeps in the kernel. The thread does not notice.
std::optional<ThreadRegisters> sleeping_registers(int tid);

// While it lives, the thread stops in a signal handler at the next clock tick that finds it in
// user code. It goes on by itself after 0.1 s, so that a lock which it holds blocks nobody for
// long. One lives at a time.
class ThreadPause {
public:
    explicit ThreadPause(int tid);
    ~ThreadPause();
    ThreadPause(const ThreadPause &) = delete;
    ThreadPause &operator=(const ThreadPause &) = delete;

    // False if the thread blocks, or the program uses, each signal that would serve.
    [[nodiscard]] bool possible() const { return timer_.has_value(); }

    // Nothing unless the thread is stopped now.
    [[nodiscard]] std::optional<ThreadRegisters> registers() const;

private:
    int tid_;
    int signal_ = 0;
    struct sigaction earlier_ {};
    std::optional<int> timer_;
};

// Gives the calling thread a signal stack if it has none, so that our handlers need no room on a
// stack that is nearly full, or is a coroutine's.
void provide_signal_stack();

} // namespace exeunt::watch
