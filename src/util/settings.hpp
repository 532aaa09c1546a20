// The EXEUNT_ settings: one typed table, read once.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/suppressions.hpp"

namespace exeunt {

enum class OnDeadlock { abort, defer, report };
enum class OnStall { report, abort };
enum class OnSigterm { report, quiet };

struct Settings {
    OnDeadlock on_deadlock = OnDeadlock::abort;
    std::chrono::milliseconds stall{30'000}; // zero: never
    OnStall on_stall = OnStall::report;
    std::chrono::milliseconds straggler{600'000}; // zero: never
    OnStall on_straggler = OnStall::report;
    OnSigterm on_sigterm = OnSigterm::report;
    bool report_leaks = false;
    bool strict = false;
    bool cleanup = true;
    bool watch = true;
    std::chrono::milliseconds watch_delay{200};
    std::string net_devices;
    std::string report_dir;
    bool debug = false;
    std::string suppress = {};
    bool check = false;
};

struct SettingInfo {
    std::string_view name;
    std::string_view accepts;
    std::string_view meaning;
    bool (*parse)(std::string_view text, Settings &into);
    std::string (*show)(const Settings &from);
};

struct ParsedSettings {
    Settings values;
    std::vector<std::string> complaints;   // one for each unknown name or bad value
    std::vector<Suppression> suppressions; // from the file that `values.suppress` names
};

std::span<const SettingInfo> setting_table();

// `environment` is a null-terminated array of NAME=VALUE.
ParsedSettings parse_settings(const char *const *environment);

// Those of this process, read on first use and valid through exit.
const ParsedSettings &process_settings();

inline const Settings &settings() {
    return process_settings().values;
}

} // namespace exeunt
