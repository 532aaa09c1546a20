// Finds the value that Open MPI's launcher would give one of its MCA parameters.
#pragma once

#include "tools/launcher/text.hpp"

#include <optional>

namespace exeunt::launcher {

// From the launcher's `command`, else the environment, else the parameter files.
std::optional<std::string> mca_parameter(const Words &command, const std::string &name);

// Whether the site's override file sets it, which then wins over all of those.
bool is_mca_parameter_fixed(const std::string &name);

// Removes each `--mca name VALUE` from the `command`.
void erase_mca_parameter(Words &command, const std::string &name);

} // namespace exeunt::launcher
