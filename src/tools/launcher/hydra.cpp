#include "tools/launcher/hydra.hpp"

#include "tools/launcher/injection.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/process.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

std::string hydra_hook() {
    return installation().libexecdir + "/hydra_hook.so";
}

// With this flag, each node looks for the proxy on its own PATH.
bool is_hybrid_hosts(const std::string &word) {
    return flag_name(word) == "hybrid-hosts";
}

} // namespace

void prepare_hydra(Words &command) {
    const Installation &paths = installation();
    if (!paths.hydra_proxy.empty() && std::ranges::none_of(command, is_hybrid_hosts)) {
        command[0] = paths.libexecdir + '/' + std::string(file_name(paths.launcher));
    } else if (command.size() > 1) {
        for (const char *name : injected_variables)
            command.insert(command.begin() + 1,
                           {"-genv", name, injected_value(name, variable(name), paths.core)});
    }
}

void add_hydra_hook() {
    // Last, because a preloaded AddressSanitizer must be first.
    const char *preload = std::getenv("LD_PRELOAD");
    set_variable("LD_PRELOAD",
                 preload != nullptr ? std::string(preload) + ':' + hydra_hook() : hydra_hook());
}

void remove_hydra_hook() {
    const std::string preload = variable("LD_PRELOAD");
    const std::string added = ':' + hydra_hook();
    if (preload == hydra_hook())
        unsetenv("LD_PRELOAD");
    else if (preload.ends_with(added))
        set_variable("LD_PRELOAD", preload.substr(0, preload.size() - added.size()));
}

} // namespace exeunt::launcher
