// mpiexec: becomes the engine's launcher, set up so that each rank is put on Exeunt as it starts.
#include "tools/launcher/hydra.hpp"
#include "tools/launcher/injection.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/open_mpi.hpp"
#include "tools/launcher/process.hpp"

using namespace exeunt::launcher;

int main(int argc, char **argv) {
    const Installation &paths = installation();
    Words command = {paths.launcher};
    if (argc > 1) command.insert(command.end(), argv + 1, argv + argc);
    if (paths.launcher_family == "hydra")
        prepare_hydra(command);
    else if (launcher_is_open_mpi())
        prepare_open_mpi(command);
    else
        inject_into_launcher_environment();
    execute(paths.launcher, command);
}
