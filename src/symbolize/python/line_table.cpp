// CPython describes the format in InternalDocs/code_objects.md.
#include "symbolize/python/line_table.hpp"

#include <algorithm>
#include <cstdint>

namespace exeunt::symbolize::python {

namespace {

// The forms of an entry. Those below the first are short ones, which stay on the line.
constexpr int first_one_line_form = 10;
constexpr int no_columns_form = 13;
constexpr int long_form = 14;
constexpr int no_location_form = 15;

constexpr int highest_line = 1 << 28; // keeps the sums of a corrupt table in range

int take_byte(std::string_view &table) {
    if (table.empty()) return 0;
    const auto byte = static_cast<std::uint8_t>(table.front());
    table.remove_prefix(1);
    return byte;
}

// Six bits at a time, the lowest first.
int take_number(std::string_view &table) {
    int number = 0;
    for (int shift = 0; shift < 30; shift += 6) {
        const int byte = take_byte(table);
        number |= (byte & 63) << shift;
        if ((byte & 64) == 0) break;
    }
    return number;
}

int take_signed(std::string_view &table) {
    const int number = take_number(table);
    return (number & 1) != 0 ? -(number >> 1) : number >> 1;
}

SourceSpan take_span(std::string_view &table, int form, int line) {
    if (form == no_location_form) return {line, line};
    if (form < first_one_line_form) {
        const int byte = take_byte(table);
        const int column = form * 8 + (byte >> 4 & 7);
        return {line, line, column, column + (byte & 15)};
    }
    line += form < no_columns_form ? form - first_one_line_form : take_signed(table);
    if (form == no_columns_form) return {line, line};
    if (form == long_form)
        return {line, line + take_number(table), take_number(table) - 1, take_number(table) - 1};
    return {line, line, take_byte(table), take_byte(table)};
}

} // namespace

std::optional<SourceSpan> find_in_line_table(std::string_view table, int first_line,
                                             std::ptrdiff_t byte_offset) {
    constexpr int instruction_bytes = 2;
    for (int line = first_line; byte_offset >= 0 && !table.empty();) {
        const int head = take_byte(table);
        const int form = head >> 3 & 15;
        const SourceSpan span = take_span(table, form, std::clamp(line, 0, highest_line));
        line = span.line;
        byte_offset -= ((head & 7) + 1) * instruction_bytes;
        if (byte_offset < 0 && form != no_location_form && line > 0) return span;
    }
    return std::nullopt;
}

} // namespace exeunt::symbolize::python
