// The subcommands of exeunt. Each throws std::runtime_error, whose text names the cause.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace exeunt::tool {

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void info();

struct ReportOptions {
    std::vector<std::string> files;
    std::optional<std::string> html; // empty: beside the report
};

void report(ReportOptions options);

struct StatusOptions {
    std::string job; // a pid, a batch id or a program's name; empty to list the jobs
    bool json = false;
    bool watch = false;
    double interval = 2; // seconds
};

void status(const StatusOptions &options);

struct SummaryOptions {
    std::vector<std::string> folders;
    bool json = false;
};
void summary(const SummaryOptions &options);

// The bytes of a saved report, or of standard input for "-". It stops just past the limit on size.
std::string read_bounded(const std::string &path);

// `arguments` is null-terminated, and its first entry is replaced.
[[noreturn]] void run(char **arguments);

// To stdout, at once. A failed write is an error.
void print(std::string_view text);

// To stderr, as one safe line.
void complain(std::string_view text);

// Rows of cells as aligned columns.
std::string as_columns(const std::vector<std::vector<std::string>> &rows);

} // namespace exeunt::tool
