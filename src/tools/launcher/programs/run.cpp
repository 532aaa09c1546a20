// `exeunt run`: becomes one process of an MPI job on Exeunt, under any launcher.
#include "tools/launcher/injection.hpp"
#include "tools/launcher/open_mpi.hpp"
#include "tools/launcher/process.hpp"

using namespace exeunt::launcher;

int main(int argc, char **argv) {
    const int first = argc > 1 && std::string_view(argv[1]) == "--" ? 2 : 1;
    if (first >= argc)
        exit_with_error(bad_usage, "run needs a program: exeunt run PROGRAM [ARGUMENT...]");
    if (launcher_is_open_mpi()) prepare_open_mpi_singleton();
    run_on_exeunt({argv + first, argv + argc}, program_search_path() + ":.");
}
