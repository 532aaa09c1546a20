#include "tools/launcher/open_mpi.hpp"

#include "tools/launcher/forwarded_settings.hpp"
#include "tools/launcher/injection.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/mca_parameters.hpp"
#include "tools/launcher/process.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

bool is_prrte() {
    return installation().launcher_family == "prrte";
}

std::string exec_agent_parameter() {
    return is_prrte() ? "odls_base_exec_agent" : "orte_fork_agent";
}

// With --xterm the daemons ignore the agent. With --hnp or --dvm they are running already.
bool bypasses_exec_agent(const std::string &word) {
    const std::string_view flag = flag_name(std::string_view(word).substr(0, word.find('=')));
    return flag == "xterm" || flag == "hnp" || (flag == "dvm" && is_prrte());
}

// The ranks then get this node's values, in place of their own node's.
void forward_variables(Words &command) {
    inject_into_launcher_environment();
    Words names(injected_variables.begin(), injected_variables.end());
    for (const std::string &setting : settings_in_environment())
        names.push_back(setting.substr(0, setting.find('=')));
    // Open MPI refuses -x beside this list. It also cuts a listed variable's value at any "=".
    if (const auto listed = mca_parameter(command, "mca_base_env_list")) {
        erase_mca_parameter(command, "mca_base_env_list");
        names.push_back(*listed);
        set_variable("OMPI_MCA_mca_base_env_list", join(names, ';'));
        return;
    }
    Words edited;
    for (const std::string &word : command) {
        edited.push_back(word);
        // -x holds for only one program of an MPMD job.
        if (edited.size() > 1 && word != ":") continue;
        for (const std::string &name : names) edited.insert(edited.end(), {"-x", name});
    }
    command = edited;
}

// PRRTE's `--runtime-options exec-agent=COMMAND` wins over the parameter.
void wrap_runtime_option(Words &command, const std::string &agent) {
    constexpr std::string_view option = "exec-agent=";
    const auto is_options_flag = [](const std::string &word) {
        return word.starts_with("--runtime-options") || word.starts_with("--rtos");
    };
    for (auto word = command.begin() + 1; word != command.end(); ++word) {
        const std::size_t start = word->find(option);
        if (start != std::string::npos && (is_options_flag(word[0]) || is_options_flag(word[-1])))
            word->insert(start + option.size(), agent + ' ');
    }
}

// The user's own agent runs inside ours, since it may be a debugger or a container's runtime.
void set_exec_agent(Words &command, const Words &settings) {
    const std::string ours = installation().libexecdir + "/exec_agent " + encode_settings(settings);
    const std::string users = mca_parameter(command, exec_agent_parameter()).value_or("");
    erase_mca_parameter(command, exec_agent_parameter());
    set_variable(exec_agent_variable(), users.empty() ? ours : ours + ' ' + users);
    if (is_prrte()) wrap_runtime_option(command, ours);
}

} // namespace

bool launcher_is_open_mpi() {
    return installation().launcher_family == "orte" || is_prrte();
}

void prepare_open_mpi(Words &command) {
    // An absolute argv[0] acts as --prefix, and puts its folder first on the ranks' PATH. That
    // lets other nodes find the daemon, but /usr/bin would only hide the user's own programs.
    if (folder_of(command[0]) == "/usr/bin") command[0] = std::string(file_name(command[0]));
    if (std::ranges::any_of(command, bypasses_exec_agent) ||
        is_mca_parameter_fixed(exec_agent_parameter()))
        forward_variables(command);
    else
        set_exec_agent(command, settings_in_environment());
}

void prepare_open_mpi_singleton() {
    const bool has_launcher = std::getenv("PMIX_RANK") != nullptr;
    if (has_launcher || is_mca_parameter_fixed(exec_agent_parameter())) return;
    // The daemon inherits the settings, and a script may yet change them.
    Words no_flags = {installation().launcher};
    set_exec_agent(no_flags, {});
}

std::string exec_agent_variable() {
    return (is_prrte() ? "PRTE_MCA_" : "OMPI_MCA_") + exec_agent_parameter();
}

} // namespace exeunt::launcher
