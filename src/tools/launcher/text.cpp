#include "tools/launcher/text.hpp"

#include <algorithm>

namespace exeunt::launcher {

Words split(std::string_view text, std::string_view separators) {
    Words pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (end > start) pieces.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string join(const Words &words, char separator) {
    std::string text;
    for (const std::string &word : words) text.append(word).push_back(separator);
    if (!text.empty()) text.pop_back();
    return text;
}

std::string_view trim(std::string_view text, std::string_view characters) {
    const std::size_t first = text.find_first_not_of(characters);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(characters) + 1 - first);
}

std::string_view file_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string folder_of(std::string_view path) {
    return std::string(path.substr(0, path.rfind('/')));
}

std::string_view flag_name(std::string_view word) {
    return word.starts_with('-') ? trim(word, "-") : std::string_view();
}

} // namespace exeunt::launcher
