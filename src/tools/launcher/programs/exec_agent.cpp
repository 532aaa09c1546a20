// What Open MPI's daemons start in place of each rank. See open_mpi.hpp.
#include "tools/launcher/forwarded_settings.hpp"
#include "tools/launcher/injection.hpp"
#include "tools/launcher/open_mpi.hpp"
#include "tools/launcher/process.hpp"

#include <cstdlib>

using namespace exeunt::launcher;

int main(int argc, char **argv) {
    if (argc < 3) exit_with_error(bad_usage, "usage: exec_agent SETTINGS PROGRAM [ARGUMENT...]");
    apply_settings(argv[1]);
    // A job that this rank launches must not take us for its user's agent.
    unsetenv(exec_agent_variable().c_str());

    // The daemon has found the program, but gives us only its name. So we search as it did: in
    // the folders of --path, then on PATH, then in the working directory.
    const std::string search_path =
        join(split(variable("OMPI_exec_path") + ':' + variable("PATH") + ":.", ":"), ':');
    // --index-argv-by-rank has added "-RANK" to our argv[0], and meant it for the program's.
    const std::string_view name = file_name(argv[0]);
    const std::size_t dash = name.find('-');
    run_on_exeunt({argv + 2, argv + argc}, search_path,
                  dash != std::string_view::npos ? name.substr(dash) : "");
}
