// The file that EXEUNT_SUPPRESS names: one "kind:pattern" a line, as for the sanitizers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace exeunt {

struct Suppression {
    std::string kind; // "leak", the noun of an object, "warning", "check", or a topic of those
    std::string pattern;
    int line = 0;

    // The pattern may match any part of the name. In it "*" stands for any text, a leading "^" for
    // the name's start and a trailing "$" for its end. An empty name matches nothing.
    [[nodiscard]] bool matches(std::string_view name) const;
};

struct Suppressions {
    std::vector<Suppression> rules;
    std::vector<std::string> complaints; // of bad lines, which are left out
};

// `path` is only for the complaints.
Suppressions parse_suppressions(std::string_view text, const std::string &path);

Suppressions read_suppressions(const std::string &path);

} // namespace exeunt
