// The predefined datatypes, and the groups in which the standard lists them (MPI-4.1, 6.9.2).
#pragma once

#include <cstdint>
#include <string_view>

namespace exeunt::check {

enum class TypeGroup : std::uint8_t {
    unknown, // and MPI_PACKED, which matches anything
    c_integer,
    fortran_integer,
    multi_language,
    floating_point,
    complex,
    logical,
    byte,
    text,
    pair,
};

struct BasicType {
    std::string_view name;
    TypeGroup group = TypeGroup::unknown;
    std::string_view first = {}; // the parts of a pair
    std::string_view second = {};

    // Types with one representation and one size match. They are often two names for one type of
    // the compiler, as MPI_INT and MPI_INT32_T are. Bindings choose freely among those of one byte.
    [[nodiscard]] std::string_view representation(std::int64_t bytes) const;
};

// An index into a table that is the same on every rank. Zero stands for any name that it lacks.
using BasicIndex = std::uint8_t;
BasicIndex basic_index(std::string_view name);
const BasicType &basic_type(BasicIndex index);

// Whether a predefined operator of a reduction, given by its name, may be applied to that group.
bool is_defined_for(std::string_view op, TypeGroup group);

} // namespace exeunt::check
