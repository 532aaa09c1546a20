// Puts a program on Exeunt with no rebuild, by adding to its environment. This happens in the
// rank's own process, just before its exec, so the node, the folder and the variables are final.
#pragma once

#include "tools/launcher/text.hpp"

#include <array>

namespace exeunt::launcher {

inline constexpr std::array injected_variables = {"LD_PRELOAD", "LD_LIBRARY_PATH", "ASAN_OPTIONS"};

// The value of the variable `name`, with the user's `value` kept in it. `preload` is the library
// to add to LD_PRELOAD, or empty for none.
std::string injected_value(std::string_view name, const std::string &value,
                           const std::string &preload);

// The same for NAME=VALUE.
std::string injected_assignment(const std::string &assignment, const std::string &preload);

// Sets this process's environment for the exec of `program`, the file that `command` starts with.
// Returns false, after a message, if the program was built for another MPI.
[[nodiscard]] bool inject(const std::string &program, Words &command);

// For a launcher that offers no way into the rank's process, and passes its own environment on.
void inject_into_launcher_environment();

// Finds the program that `command` starts with, and becomes it, on Exeunt. Its argv[0] gains
// `argv0_suffix`.
[[noreturn]] void run_on_exeunt(Words command, const std::string &search_path,
                                std::string_view argv0_suffix = {});

} // namespace exeunt::launcher
