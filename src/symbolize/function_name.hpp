// From a symbol to the name that its author would know.
#pragma once

#include <string>
#include <string_view>

namespace exeunt::symbolize {

// C++ and gfortran symbols, with no parameters, return type or mark of a compiler's clone.
std::string function_name(std::string_view symbol);

// Of what a type_info gives as its name.
std::string type_name(const std::string &mangled);

} // namespace exeunt::symbolize
