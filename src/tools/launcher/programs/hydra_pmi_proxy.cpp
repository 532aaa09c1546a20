// What Hydra starts on each node: it becomes the real proxy, with our hook. See hydra.hpp.
#include "tools/launcher/hydra.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/process.hpp"

using namespace exeunt::launcher;

int main(int argc, char **argv) {
    Words command = {installation().hydra_proxy};
    if (argc > 1) command.insert(command.end(), argv + 1, argv + argc);
    add_hydra_hook();
    execute(command[0], command);
}
