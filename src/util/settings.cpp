#include "util/settings.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <ranges>

namespace exeunt {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view prefix = "EXEUNT_";

constexpr milliseconds longest_time = std::chrono::hours(24 * 365);
constexpr milliseconds shortest_watch_delay{10};

std::optional<bool> as_switch(std::string_view text) {
    const std::string word = lowered(text);
    if (word == "on" || word == "1" || word == "true" || word == "yes" || word == "y") return true;
    if (word == "off" || word == "0" || word == "false" || word == "no" || word == "n")
        return false;
    return std::nullopt;
}

std::optional<milliseconds> as_time(std::string_view text) {
    double amount = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), amount);
    if (error != std::errc{}) return std::nullopt;
    const std::string unit = lowered(trimmed({rest, text.end()}));
    if (unit.empty() || unit == "s")
        amount *= 1000;
    else if (unit == "m" || unit == "min")
        amount *= 60'000;
    else if (unit != "ms")
        return std::nullopt;
    if (!(amount >= 0 && amount <= static_cast<double>(longest_time.count()))) return std::nullopt;
    return milliseconds(static_cast<milliseconds::rep>(std::ceil(amount)));
}

template <class Value>
bool assign(Value &field, std::optional<Value> value) {
    if (value) field = *value;
    return value.has_value();
}

template <class Choice>
std::optional<Choice> as_choice(std::string_view text, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, lowered(text));
    if (found == words.end()) return std::nullopt;
    return static_cast<Choice>(found - words.begin());
}

// In the order of their enumerators.
constexpr std::array<std::string_view, 3> deadlock_words = {"abort", "defer", "report"};
constexpr std::array<std::string_view, 2> stall_words = {"report", "abort"};
constexpr std::array<std::string_view, 2> sigterm_words = {"report", "quiet"};
constexpr std::array<std::string_view, 2> leak_words = {"quiet", "report"};

template <auto Field, const auto &Words>
constexpr SettingInfo choice(std::string_view name, std::string_view accepts,
                             std::string_view meaning) {
    return {name, accepts, meaning,
            [](std::string_view text, Settings &into) {
                using Choice = std::remove_reference_t<decltype(into.*Field)>;
                if constexpr (std::is_same_v<Choice, bool>)
                    if (assign(into.*Field, as_switch(text))) return true;
                return assign(into.*Field, as_choice<Choice>(text, Words));
            },
            [](const Settings &from) {
                return std::string(Words.at(static_cast<std::size_t>(from.*Field)));
            }};
}

constexpr std::array<std::string_view, 2> switch_words = {"off", "on"};

template <auto Field>
constexpr SettingInfo toggle(std::string_view name, std::string_view meaning) {
    return choice<Field, switch_words>(name, "on, off", meaning);
}

template <auto Field, milliseconds::rep Least>
constexpr SettingInfo seconds(std::string_view name, std::string_view accepts,
                              std::string_view meaning) {
    return {name, accepts, meaning,
            [](std::string_view text, Settings &into) {
                auto time = as_time(text);
                if (!time && as_switch(text) == false) time = milliseconds(0);
                return time && time->count() >= Least && assign(into.*Field, time);
            },
            [](const Settings &from) {
                std::array<char, 32> text{};
                const double amount = std::chrono::duration<double>(from.*Field).count();
                return std::string(
                    text.data(),
                    std::to_chars(text.begin(), text.end(), amount, std::chars_format::fixed).ptr);
            }};
}

template <auto Field>
constexpr SettingInfo free_text(std::string_view name, std::string_view accepts,
                                std::string_view meaning) {
    return {name, accepts, meaning,
            [](std::string_view text, Settings &into) {
                into.*Field = text;
                return true;
            },
            [](const Settings &from) { return from.*Field; }};
}

constexpr std::array table = {
    choice<&Settings::on_deadlock, deadlock_words>(
        "EXEUNT_ON_DEADLOCK", "abort, defer, report",
        "end the job, put off a lone MPI_Win_free, or leave the job for a debugger"),
    seconds<&Settings::stall, 0>("EXEUNT_STALL", "seconds, or 0 for never",
                                 "how long ranks wait without proof before a stall is reported"),
    choice<&Settings::on_stall, stall_words>("EXEUNT_ON_STALL", "report, abort",
                                             "whether a stall ends the job"),
    seconds<&Settings::straggler, 0>(
        "EXEUNT_STRAGGLER", "seconds, or 0 for never",
        "how long ranks wait for one that makes no MPI call before it is reported"),
    choice<&Settings::on_straggler, stall_words>("EXEUNT_ON_STRAGGLER", "report, abort",
                                                 "whether a straggler ends the job"),
    choice<&Settings::on_sigterm, sigterm_words>(
        "EXEUNT_ON_SIGTERM", "report, quiet",
        "whether a job that stands still says where when SIGTERM comes"),
    choice<&Settings::report_leaks, leak_words>("EXEUNT_LEAKS", "quiet, report",
                                                "list what finalize freed, by where it was made"),
    toggle<&Settings::strict>("EXEUNT_STRICT", "any warning or leak gives a non-zero exit status"),
    toggle<&Settings::check>("EXEUNT_CHECK", "find what works only by luck, for tests and CI"),
    free_text<&Settings::suppress>("EXEUNT_SUPPRESS", "a file",
                                   "the leaks, warnings and findings to leave out"),
    toggle<&Settings::cleanup>("EXEUNT_CLEANUP", "free leftover objects in finalize"),
    toggle<&Settings::watch>("EXEUNT_WATCH", "turn hangs into reports"),
    seconds<&Settings::watch_delay, shortest_watch_delay.count()>(
        "EXEUNT_WATCH_DELAY", "seconds, at least 0.01",
        "how long a rank sits in one call before the watch looks at it"),
    free_text<&Settings::net_devices>("EXEUNT_NET_DEVICES", "network interfaces, such as eth0",
                                      "where the agents of a job on several nodes listen"),
    free_text<&Settings::report_dir>("EXEUNT_REPORT_DIR", "a folder",
                                     "also write each report there, as JSON"),
    toggle<&Settings::debug>("EXEUNT_DEBUG", "log each decision of the watch, and why"),
};

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); column++) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

std::string nearest(std::string_view typed, const std::vector<std::string_view> &candidates) {
    const std::string word = lowered(abridged(typed));
    return std::string(*std::ranges::min_element(candidates, {}, [&](std::string_view candidate) {
        return edit_distance(word, lowered(candidate));
    }));
}

std::string unknown_name(std::string_view name) {
    std::vector<std::string_view> names;
    for (const SettingInfo &setting : table) names.push_back(setting.name);
    return abridged(name) + " is not a setting, and is ignored. Did you mean " +
           nearest(name, names) + "?";
}

std::string bad_value(const SettingInfo &setting, std::string_view value) {
    std::string text = std::string(setting.name) + "=" + abridged(value) + " is not valid, so " +
                       setting.show({}) + " is used. It takes " + std::string(setting.accepts) +
                       ".";
    std::vector<std::string_view> words;
    Settings scratch;
    for (const auto part : std::views::split(setting.accepts, ',')) {
        const std::string_view word = trimmed({part.begin(), part.end()});
        if (setting.parse(word, scratch)) words.push_back(word);
    }
    return words.empty() ? text : text + " Did you mean " + nearest(value, words) + "?";
}

} // namespace

std::span<const SettingInfo> setting_table() {
    return table;
}

ParsedSettings parse_settings(const char *const *environment) {
    ParsedSettings parsed;
    for (; environment != nullptr && *environment != nullptr; environment++) {
        const std::string_view entry = *environment;
        const std::size_t equals = entry.find('=');
        if (!entry.starts_with(prefix) || equals == std::string_view::npos) continue;
        const std::string_view name = entry.substr(0, equals);
        const std::string_view value = trimmed(entry.substr(equals + 1));
        const auto *setting = std::ranges::find(table, name, &SettingInfo::name);
        if (setting == table.end())
            parsed.complaints.push_back(unknown_name(name));
        else if (!value.empty() && !setting->parse(value, parsed.values))
            parsed.complaints.push_back(bad_value(*setting, value));
    }
    if (!parsed.values.suppress.empty()) {
        Suppressions file = read_suppressions(parsed.values.suppress);
        parsed.suppressions = std::move(file.rules);
        parsed.complaints.insert(parsed.complaints.end(), file.complaints.begin(),
                                 file.complaints.end());
    }
    return parsed;
}

const ParsedSettings &process_settings() {
    static const auto *const parsed = new ParsedSettings(parse_settings(environ));
    return *parsed;
}

} // namespace exeunt
