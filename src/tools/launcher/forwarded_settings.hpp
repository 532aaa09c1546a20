// Carries the EXEUNT_ settings to ranks on other nodes, to which Open MPI forwards only its own
// variables. Its two ways to forward more, -x and mca_base_env_list, exclude each other, and the
// user may need either. So the settings travel as one word of the exec agent's command.
#pragma once

#include "tools/launcher/text.hpp"

namespace exeunt::launcher {

// `settings` are NAME=VALUE. The word is never empty, and has nothing that a shell or Open MPI
// would split at or expand.
std::string encode_settings(Words settings);

// Puts the settings of `word` into this process's environment.
void apply_settings(const std::string &word);

} // namespace exeunt::launcher
