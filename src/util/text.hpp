// Small steps in reading what users type.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace exeunt {

inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline std::string lowered(std::string_view text) {
    std::string result(text);
    for (char &letter : result)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return result;
}

// As much of the text as a message should quote.
inline std::string abridged(std::string_view text) {
    constexpr std::size_t longest = 64;
    return std::string(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

} // namespace exeunt
