// The reader for the engine's Fortran and C++ libraries: the place is the first frame past them.
#pragma once

#include "symbolize/place.hpp"

namespace exeunt::symbolize::bindings {

// False if none is loaded.
bool find();

// Null if the call did not come through one.
const PlaceTable::Entry *place_of_call(const void *return_address, const void *stack_pointer);

} // namespace exeunt::symbolize::bindings
