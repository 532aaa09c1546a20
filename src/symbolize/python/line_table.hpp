// A code object's co_linetable, in the format that CPython has had since 3.11.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace exeunt::symbolize::python {

struct SourceSpan {
    int line = 0;
    int last_line = 0;
    int first_column = -1; // in bytes, from 0; -1 if not known
    int end_column = -1;

    bool operator==(const SourceSpan &) const = default;
};

// Empty if the instruction has no line. The table may hold any bytes.
std::optional<SourceSpan> find_in_line_table(std::string_view table, int first_line,
                                             std::ptrdiff_t byte_offset);

} // namespace exeunt::symbolize::python
