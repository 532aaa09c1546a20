// The reader for Julia, whose code is mostly compiled at run time and lies in no module.
#pragma once

#include "symbolize/place.hpp"

#include <vector>

namespace exeunt::symbolize::julia {

// False if this process does not run Julia, or one that lacks what the reader needs.
bool find();
bool found();

// Null on a thread that runs no Julia task.
const PlaceTable::Entry *place_of_call(const void *return_address, const void *stack_pointer,
                                       const void *frame_pointer);

// At one instruction of code that Julia has compiled, innermost first. Any thread may ask.
std::vector<SourceFrame> frames_at(std::uintptr_t pc);

} // namespace exeunt::symbolize::julia
