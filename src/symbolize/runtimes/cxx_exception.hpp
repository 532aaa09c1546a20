// The C++ exception that is unwinding another thread's stack.
#pragma once

#include "symbolize/frame.hpp"

namespace exeunt::symbolize::cxx {

// Each thread calls this before its first MPI call, since only it can find its own exception state.
void note_thread();

// The thread must stand still, in a call that it made at `stack_pointer`.
Exception unwinding_exception(int thread_id, std::uintptr_t stack_pointer);

} // namespace exeunt::symbolize::cxx
