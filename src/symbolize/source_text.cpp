#include "symbolize/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace exeunt::symbolize {

namespace {

constexpr auto npos = std::string_view::npos;

bool is_in_name(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return std::isalnum(byte) != 0 || letter == '_' || byte >= 0x80;
}

std::size_t offset_of(std::string_view text, TextPosition position) {
    std::size_t start = 0;
    for (int line = 1; line < position.line; line++) {
        start = text.find('\n', start);
        if (start++ == npos) return npos;
    }
    return position.column < 0 ? npos : start + position.column;
}

// Where the last bracket opens that is inside no other, and in no string or comment.
std::size_t last_outer_bracket(std::string_view text) {
    std::size_t last = npos;
    int depth = 0;
    char closer = 0;
    for (std::size_t at = 0; at < text.size(); at++) {
        const char letter = text[at];
        if (closer != 0) {
            if (letter == '\\') at++;
            if (letter == closer) closer = 0;
        } else if (letter == '"' || letter == '\'' || letter == '#') {
            closer = letter == '#' ? '\n' : letter;
        } else if (letter == '(' && depth++ == 0) {
            last = at;
        } else if (letter == ')') {
            depth--;
        }
    }
    return depth == 0 && closer == 0 ? last : npos;
}

} // namespace

std::string read_source(const std::string &path) {
    constexpr off_t longest = 4 << 20;
    // O_NONBLOCK, lest the name be that of a pipe.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return {};
    struct stat file {};
    const bool is_regular = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
    std::string text(is_regular ? std::min(file.st_size, longest) : 0, '\0');
    text.resize(std::max<ssize_t>(read(descriptor, text.data(), text.size()), 0));
    close(descriptor);
    return text;
}

std::string source_between(const std::string &path, TextPosition begin, TextPosition end) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string text = read_source(path);
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    const std::size_t first = offset_of(text, begin);
    const std::size_t last = offset_of(text, end);
    return first < last && last <= text.size() ? text.substr(first, last - first) : "";
}

std::string callee_in(std::string_view expression) {
    const std::size_t bracket = expression.ends_with(')') ? last_outer_bracket(expression) : npos;
    if (bracket == npos) return {};
    std::string_view name = expression.substr(0, bracket);
    name = name.substr(0, name.find_last_not_of(' ') + 1);
    std::size_t start = name.size();
    while (start > 0 && (is_in_name(name[start - 1]) || name[start - 1] == '.')) start--;
    name.remove_prefix(start);
    return std::string(name.substr(name.starts_with('.') ? 1 : 0));
}

std::string procedure_as_written(std::string_view source, const std::string &name) {
    std::string lower(source);
    for (char &letter : lower)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    for (std::size_t at = lower.find(name); at != npos && !name.empty();
         at = lower.find(name, at + 1)) {
        std::string_view before = std::string_view(lower).substr(0, at);
        before = before.substr(before.rfind('\n') + 1);
        if (before.find('!') != npos || is_in_name(lower[at + name.size()])) continue;
        before = before.substr(0, before.find_last_not_of(" \t") + 1);
        for (const std::string_view keyword : {"subroutine", "function", "program", "procedure"})
            if (before.ends_with(keyword)) return std::string(source.substr(at, name.size()));
    }
    return name;
}

} // namespace exeunt::symbolize
