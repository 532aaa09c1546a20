#include "util/suppressions.hpp"

#include "util/object_kind.hpp"
#include "util/text.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <span>
#include <system_error>

namespace exeunt {

namespace {

constexpr std::size_t largest_file = 1 << 20;
constexpr std::size_t most_complaints = 10;

// The warnings that are about one place in the program.
constexpr auto topics = std::to_array<std::string_view>(
    {"finalize-thread", "forked-child", "incomplete-request", "late-free", "no-finalize",
     "open-file", "open-lock", "unreceived-message"});

// What the checking mode finds, beside two of the above.
constexpr auto check_topics = std::to_array<std::string_view>(
    {"buffer-changed", "buffer-overlap", "buffering", "collective-mismatch",
     "concurrent-collectives", "epoch", "invalid-argument", "thread-level", "type-mismatch",
     "untyped-bytes", "window-range"});

// The names that MPI's own functions have for these objects.
constexpr auto short_nouns =
    std::to_array<std::pair<std::string_view, Kind>>({{"comm", Kind::comm},
                                                      {"win", Kind::window},
                                                      {"type", Kind::datatype},
                                                      {"op", Kind::op},
                                                      {"errhandler", Kind::errhandler}});

std::string letters_of(std::string_view word) {
    std::string letters = lowered(word);
    std::erase_if(letters, [](char one) { return one == ' ' || one == '-' || one == '_'; });
    return letters;
}

std::optional<std::string_view> kind_named(std::string_view word) {
    const std::string typed = letters_of(word);
    constexpr auto broad = std::to_array<std::string_view>({"leak", "warning", "check"});
    for (const auto kinds : std::initializer_list<std::span<const std::string_view>>{
             broad, topics, check_topics, nouns})
        for (const std::string_view kind : kinds)
            if (letters_of(kind) == typed) return kind;
    for (const auto &[name, kind] : short_nouns)
        if (name == typed) return noun(kind);
    return std::nullopt;
}

// A "#" inside a word belongs to it, as in the name of a C++ lambda.
std::string_view without_comment(std::string_view line) {
    for (std::size_t at = 0; at < line.size(); at++)
        if (line[at] == '#' && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t'))
            return line.substr(0, at);
    return line;
}

std::string_view take_line(std::string_view &text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    return line;
}

// Returns what is wrong with the line, or nothing.
std::string add_rule(std::string_view line, int number, std::vector<Suppression> &rules) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return "it is not of the form kind:pattern";
    const auto kind = kind_named(trimmed(line.substr(0, colon)));
    if (!kind)
        return "its kind is not leak, warning, check, an object such as datatype, or a topic "
               "such as late-free";
    const std::string_view pattern = trimmed(line.substr(colon + 1));
    if (pattern.empty()) return "it has no pattern; * matches anything";
    rules.push_back({std::string(*kind), std::string(pattern), number});
    return {};
}

Suppressions unusable(const std::string &path, const std::string &why) {
    return {{}, {"EXEUNT_SUPPRESS=" + path + " cannot be read, so nothing is suppressed: " + why}};
}

} // namespace

bool Suppression::matches(std::string_view name) const {
    if (name.empty()) return false;
    std::string_view rest = pattern;
    bool at_start = rest.starts_with('^');
    if (at_start) rest.remove_prefix(1);
    const bool at_end = rest.ends_with('$');
    if (at_end) rest.remove_suffix(1);
    for (;; at_start = false) {
        const std::string_view part = rest.substr(0, rest.find('*'));
        const bool is_last = part.size() == rest.size();
        if (is_last && at_end) return at_start ? name == part : name.ends_with(part);
        const std::size_t found = name.find(part);
        if (found == std::string_view::npos || (at_start && found != 0)) return false;
        if (is_last) return true;
        name.remove_prefix(found + part.size());
        rest.remove_prefix(part.size() + 1);
    }
}

Suppressions parse_suppressions(std::string_view text, const std::string &path) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.find('\0') != std::string_view::npos)
        return unusable(path, "it is UTF-16, or not text. Save it as UTF-8");
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

    Suppressions parsed;
    std::size_t bad_lines = 0;
    for (int number = 1; !text.empty(); number++) {
        const std::string_view line = trimmed(without_comment(take_line(text)));
        const std::string fault = line.empty() ? "" : add_rule(line, number, parsed.rules);
        if (fault.empty() || ++bad_lines > most_complaints) continue;
        std::string &complaint = parsed.complaints.emplace_back("EXEUNT_SUPPRESS: line ");
        complaint += std::to_string(number) + " of " + path + ", \"" + abridged(line);
        complaint += "\", is ignored: " + fault;
    }
    if (bad_lines > most_complaints)
        parsed.complaints.push_back("EXEUNT_SUPPRESS: " + std::to_string(bad_lines) + " lines of " +
                                    path + " are ignored in all");
    return parsed;
}

Suppressions read_suppressions(const std::string &path) {
    FILE *file = std::fopen(path.c_str(), "re");
    if (file == nullptr) return unusable(path, std::generic_category().message(errno));
    std::string text(largest_file + 1, '\0');
    text.resize(std::fread(text.data(), 1, text.size(), file));
    const int error = std::ferror(file) != 0 ? errno : 0;
    static_cast<void>(std::fclose(file));
    if (error != 0) return unusable(path, std::generic_category().message(error));
    if (text.size() > largest_file) return unusable(path, "it is larger than 1 MiB");
    return parse_suppressions(text, path);
}

} // namespace exeunt
