// String helpers for command lines and search paths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace exeunt::launcher {

using Words = std::vector<std::string>;

// Splits at any of the `separators`, and leaves out empty pieces.
Words split(std::string_view text, std::string_view separators);

std::string join(const Words &words, char separator);

std::string_view trim(std::string_view text, std::string_view characters = " \t\r");

std::string_view file_name(std::string_view path);

std::string folder_of(std::string_view path);

// "mca" for both -mca and --mca, since the launchers take either. Empty if `word` is no flag.
std::string_view flag_name(std::string_view word);

} // namespace exeunt::launcher
