// The reader for Python: the place is the innermost line of the user's own script.
#pragma once

#include "symbolize/place.hpp"
#include "symbolize/python/interpreter.hpp"

namespace exeunt::symbolize::python {

// Null if the thread runs no Python code. It works with the GIL and without.
const PlaceTable::Entry *place_of_call(const Interpreter &interpreter, const void *return_address);

} // namespace exeunt::symbolize::python
