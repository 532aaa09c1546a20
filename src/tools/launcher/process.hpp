// The environment, files and exec. Every program of the launcher has a single thread.
#pragma once

#include "tools/launcher/text.hpp"

#include <optional>

namespace exeunt::launcher {

// The exit statuses that a shell gives.
constexpr int cannot_run = 126;
constexpr int not_found = 127;

constexpr int bad_usage = 2;

// Empty if it is not set.
std::string variable(const std::string &name);

void set_variable(const std::string &name, const std::string &value);

// The EXEUNT_ variables of this process, as NAME=VALUE.
Words settings_in_environment();

// Until the end of the file or an error.
std::string read_all(int descriptor);

// Empty if it cannot be read, or is a pipe or the like, whose data another reader would then miss.
std::string read_file(const std::string &path);

bool is_same_file(const std::string &one, const std::string &other);

// The file that execvp would run for `name`, if PATH were `search_path`.
std::optional<std::string> find_program(const std::string &name, const std::string &search_path);

// PATH, or what execvp uses without it.
std::string program_search_path();

// A null-terminated array that points into `words`.
std::vector<char *> as_argv(const Words &words);

// Writes one line to stderr.
void print_error(const std::string &message);

[[noreturn]] void exit_with_error(int status, const std::string &message);

// Replaces this process, or exits with a message and a shell's status.
[[noreturn]] void execute(const std::string &path, const Words &arguments);

} // namespace exeunt::launcher
