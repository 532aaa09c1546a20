// What could wake a sleeping thread of this process from outside. Where the kernel does not say,
// each answer is yes.
#pragma once

#include "util/process/modules.hpp"

#include <array>

namespace exeunt::watch {

constexpr std::array<std::string_view, 1> julia_runtime = {"libjulia"};

// An alarm, an interval timer or a POSIX timer. A timerfd needs a thread that waits on it.
bool has_armed_timer();

bool has_live_child();

// Whether the program has a handler for a signal that is sent to tell a job something.
bool catches_waking_signal(const Modules &modules);

// Before the engine starts. Its handlers, and ours, call those that they replace.
void note_signal_handlers();

} // namespace exeunt::watch
