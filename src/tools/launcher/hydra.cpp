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

// For a Hydra whose proxy we cannot hook. A later -genv or -env replaces ours, so the values
// that those give gain our part too.
void inject_with_flags(Words &command) {
    const std::string &core = installation().core;
    for (auto word = command.begin() + 1; command.end() - word > 2; ++word) {
        if (flag_name(*word) != "genv" && flag_name(*word) != "env") continue;
        if (word[1].find('=') != std::string::npos)
            word[1] = injected_assignment(word[1], core);
        else
            word[2] = injected_value(word[1], word[2], core);
    }
    for (const char *name : injected_variables)
        command.insert(command.begin() + 1,
                       {"-genv", name, injected_value(name, variable(name), core)});
}

} // namespace

void prepare_hydra(Words &command) {
    const Installation &paths = installation();
    if (!paths.hydra_proxy.empty() && std::ranges::none_of(command, is_hybrid_hosts))
        command[0] = paths.libexecdir + '/' + std::string(file_name(paths.launcher));
    else if (command.size() > 1)
        inject_with_flags(command);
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
