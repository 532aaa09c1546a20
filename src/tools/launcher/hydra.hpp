// Launching through Hydra, MPICH's launcher.
//
// Hydra has no setting for a program that starts each rank. But it looks for its per-node proxy in
// the folder of its own argv[0], so we name a folder of ours. The hydra_pmi_proxy there starts the
// real one with a hook preloaded, and the hook does the injection when the proxy execs a rank.
#pragma once

#include "tools/launcher/text.hpp"

namespace exeunt::launcher {

// Edits the launcher's `command`, from argv[0] on, so that its ranks run on Exeunt.
void prepare_hydra(Words &command);

// Adds the hook to LD_PRELOAD, for the exec of the real proxy.
void add_hydra_hook();

// Puts LD_PRELOAD back as it was before add_hydra_hook, because the ranks inherit it.
void remove_hydra_hook();

} // namespace exeunt::launcher
