#include "check/data/basic_types.hpp"

#include <algorithm>
#include <array>

namespace exeunt::check {

namespace {

using enum TypeGroup;

constexpr auto table = std::to_array<BasicType>({
    {"of an unlisted predefined datatype"},
    {"MPI_PACKED"},
    {"MPI_BYTE", byte},
    {"MPI_CHAR", text},
    {"MPI_WCHAR", text},
    {"MPI_CHARACTER", text},
    {"MPI_SIGNED_CHAR", c_integer},
    {"MPI_UNSIGNED_CHAR", c_integer},
    {"MPI_SHORT", c_integer},
    {"MPI_UNSIGNED_SHORT", c_integer},
    {"MPI_INT", c_integer},
    {"MPI_UNSIGNED", c_integer},
    {"MPI_LONG", c_integer},
    {"MPI_UNSIGNED_LONG", c_integer},
    {"MPI_LONG_LONG_INT", c_integer},
    {"MPI_LONG_LONG", c_integer},
    {"MPI_UNSIGNED_LONG_LONG", c_integer},
    {"MPI_INT8_T", c_integer},
    {"MPI_INT16_T", c_integer},
    {"MPI_INT32_T", c_integer},
    {"MPI_INT64_T", c_integer},
    {"MPI_UINT8_T", c_integer},
    {"MPI_UINT16_T", c_integer},
    {"MPI_UINT32_T", c_integer},
    {"MPI_UINT64_T", c_integer},
    {"MPI_INTEGER", fortran_integer},
    {"MPI_INTEGER1", fortran_integer},
    {"MPI_INTEGER2", fortran_integer},
    {"MPI_INTEGER4", fortran_integer},
    {"MPI_INTEGER8", fortran_integer},
    {"MPI_INTEGER16", fortran_integer},
    {"INTEGER(KIND)", fortran_integer},
    {"MPI_AINT", multi_language},
    {"MPI_OFFSET", multi_language},
    {"MPI_COUNT", multi_language},
    {"MPI_FLOAT", floating_point},
    {"MPI_DOUBLE", floating_point},
    {"MPI_LONG_DOUBLE", floating_point},
    {"MPI_REAL", floating_point},
    {"MPI_DOUBLE_PRECISION", floating_point},
    {"MPI_REAL4", floating_point},
    {"MPI_REAL8", floating_point},
    {"MPI_REAL16", floating_point},
    {"REAL(KIND)", floating_point},
    {"MPI_COMPLEX", complex},
    {"MPI_DOUBLE_COMPLEX", complex},
    {"MPI_COMPLEX8", complex},
    {"MPI_COMPLEX16", complex},
    {"MPI_COMPLEX32", complex},
    {"COMPLEX(KIND)", complex},
    {"MPI_C_COMPLEX", complex},
    {"MPI_C_FLOAT_COMPLEX", complex},
    {"MPI_C_DOUBLE_COMPLEX", complex},
    {"MPI_C_LONG_DOUBLE_COMPLEX", complex},
    {"MPI_CXX_FLOAT_COMPLEX", complex},
    {"MPI_CXX_DOUBLE_COMPLEX", complex},
    {"MPI_CXX_LONG_DOUBLE_COMPLEX", complex},
    {"MPI_LOGICAL", logical},
    {"MPI_C_BOOL", logical},
    {"MPI_CXX_BOOL", logical},
    {"MPI_FLOAT_INT", pair, "MPI_FLOAT", "MPI_INT"},
    {"MPI_DOUBLE_INT", pair, "MPI_DOUBLE", "MPI_INT"},
    {"MPI_LONG_INT", pair, "MPI_LONG", "MPI_INT"},
    {"MPI_SHORT_INT", pair, "MPI_SHORT", "MPI_INT"},
    {"MPI_2INT", pair, "MPI_INT", "MPI_INT"},
    {"MPI_LONG_DOUBLE_INT", pair, "MPI_LONG_DOUBLE", "MPI_INT"},
    {"MPI_2INTEGER", pair, "MPI_INTEGER", "MPI_INTEGER"},
    {"MPI_2REAL", pair, "MPI_REAL", "MPI_REAL"},
    {"MPI_2DOUBLE_PRECISION", pair, "MPI_DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION"},
});

} // namespace

std::string_view BasicType::representation(std::int64_t bytes) const {
    if (bytes == 1) return "byte";
    if (name.starts_with("MPI_U")) return "unsigned";
    return group == floating_point ? "real"
           : group == complex      ? "complex"
           : group == logical      ? "logical"
                                   : "signed";
}

BasicIndex basic_index(std::string_view name) {
    const auto *const found = std::ranges::find(table, name, &BasicType::name);
    return found == table.end() ? 0 : found - table.begin();
}

const BasicType &basic_type(BasicIndex index) {
    return table.at(index);
}

bool is_defined_for(std::string_view op, TypeGroup group) {
    if (group == unknown) return true;
    const bool integer = group == c_integer || group == fortran_integer || group == multi_language;
    if (op == "MPI_MAX" || op == "MPI_MIN") return integer || group == floating_point;
    if (op == "MPI_SUM" || op == "MPI_PROD")
        return integer || group == floating_point || group == complex;
    // The standard does not list MPI_AINT and its like here, but they are integers of C.
    if (op == "MPI_LAND" || op == "MPI_LOR" || op == "MPI_LXOR")
        return group == c_integer || group == multi_language || group == logical;
    if (op == "MPI_BAND" || op == "MPI_BOR" || op == "MPI_BXOR") return integer || group == byte;
    if (op == "MPI_MINLOC" || op == "MPI_MAXLOC") return group == pair;
    return true;
}

} // namespace exeunt::check
