// The kernel tells where a sleeping thread's stack ends, but not its frame pointer. Code that was
// built without optimization, or that uses alloca, cannot be unwound without it.
#pragma once

#include "symbolize/source.hpp"

namespace exeunt::symbolize {

// As walk_stack, but it ignores the given frame pointer, and searches the stack for the true one.
std::vector<std::uint64_t> walk_stack_without_frame_pointer(CallerRegisters registers);

} // namespace exeunt::symbolize
