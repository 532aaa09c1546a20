// From a symbol to the name that its author would know.
#pragma once

#include <string>
#include <string_view>

namespace exeunt::symbolize {

// C++ and gfortran symbols, with no parameters, return type or mark of a compiler's clone.
std::string function_name(std::string_view symbol);

} // namespace exeunt::symbolize
