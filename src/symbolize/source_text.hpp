// Names as the user wrote them, from the source file. Nothing but a name goes into a report.
#pragma once

#include <string>
#include <string_view>

namespace exeunt::symbolize {

struct TextPosition {
    int line = 0;   // from 1
    int column = 0; // in bytes, from 0
};

// Empty if it is not a regular file that can be read. Only its first megabytes are.
std::string read_source(const std::string &path);

// Empty if the file has no such part.
std::string source_between(const std::string &path, TextPosition begin, TextPosition end);

// "comm.allreduce" of "comm.allreduce(sum(x))". Empty if the expression is not a call.
std::string callee_in(std::string_view expression);

// Compilers give a Fortran procedure's name in lower case. This finds it as `source` declares it.
std::string procedure_as_written(std::string_view source, const std::string &name);

} // namespace exeunt::symbolize
