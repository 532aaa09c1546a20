// Whether a thread of this process is running a signal handler, found without disturbing it.
#pragma once

#include <cstdint>

namespace exeunt {

// A bit for each signal, from signal 1 up.
using SignalSet = std::uint64_t;

SignalSet own_blocked_signals();

// For a thread that sits in one call, made at `stack_pointer`, and that usually blocks those
// signals. It may be true also after a handler has returned, but is never false during one.
bool may_be_in_signal_handler(int tid, const void *stack_pointer, SignalSet usually_blocked);

} // namespace exeunt
