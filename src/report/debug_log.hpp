// The log of the watch's decisions, which EXEUNT_DEBUG=on prints. Not for the path of an MPI call.
#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <string_view>

namespace exeunt::report {

// For callers whose arguments to debug_log are costly to make.
bool debug_log_enabled();

// Writes one line to stderr, with the time of day and this process's rank in front.
void write_debug_line(std::string_view text);

inline std::string debug_text(std::string_view text) {
    return std::string(text);
}
std::string debug_text(std::integral auto number) {
    return std::to_string(number);
}
template <class Count, class Period>
std::string debug_text(std::chrono::duration<Count, Period> time) {
    return debug_text(std::chrono::duration_cast<std::chrono::milliseconds>(time).count()) + " ms";
}

// Joins texts, integers and durations into one line. Say what was decided, and then why:
//     debug_log("node ", node, " is unreachable: it gave no answer in ", patience);
void debug_log(const auto &...parts) {
    if (debug_log_enabled()) write_debug_line((debug_text(parts) + ...));
}

} // namespace exeunt::report
