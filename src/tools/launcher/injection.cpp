#include "tools/launcher/injection.hpp"

#include "tools/launcher/elf_file.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/linkage.hpp"
#include "tools/launcher/process.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

// A wrapper's program comes early, and a long list of files must not slow the launch.
constexpr std::size_t most_arguments_inspected = 32;

bool names_the_engine(const std::string &library) {
    const std::string &engine = installation().engine_library;
    const std::string_view name = file_name(library);
    return name == "libmpi.so" || name == file_name(engine) || is_same_file(library, engine);
}

// Ours goes after the user's libraries, so that a profiler or a sanitizer stays above it, but
// before the engine, which some users preload for the sake of its plugins.
std::string with_preload(const std::string &value, const std::string &preload) {
    Words libraries = split(value, ": ");
    // An outer launch may have added these for another program.
    std::erase(libraries, installation().core);
    std::erase(libraries, installation().facade);
    if (!preload.empty())
        libraries.insert(std::ranges::find_if(libraries, names_the_engine), preload);
    return join(libraries, ':');
}

// For programs that dlopen MPI by name.
std::string with_facade_folder(const std::string &value) {
    const std::string folder = folder_of(installation().facade);
    if (value.empty() || value == folder) return folder;
    return value.starts_with(folder + ':') ? value : folder + ':' + value;
}

// AddressSanitizer refuses to start unless it is the first library, though ours replaces nothing
// that it intercepts. Preloading it first instead would instrument every child process too.
std::string without_link_order_check(const std::string &value) {
    const std::string option = "verify_asan_link_order=0";
    if (value.empty()) return option;
    return value.ends_with(option) ? value : value + ':' + option; // the last one counts
}

// For `valgrind ./solver` and the like. Another MPI is not refused here, because an argument need
// not be run at all.
Linkage linkage_of_arguments(const Words &command, const std::string &library_path) {
    for (std::size_t index = 1; index < command.size() && index <= most_arguments_inspected;
         index++) {
        if (command[index].starts_with('-')) continue;
        const auto program = find_program(command[index], program_search_path());
        if (!program) continue;
        Linkage linkage = linkage_of(*program, library_path);
        if (linkage.mpi == Linkage::Mpi::exeunt || linkage.mpi == Linkage::Mpi::engine)
            return linkage;
    }
    return {};
}

// A preloaded core would hide a profiler that the program links. The facade brings the core in
// behind the profiler, and has to be preloaded only where the program would not find it.
std::string preload_for(const Linkage &linkage) {
    if (!linkage.has_profiler) return installation().core;
    return linkage.mpi == Linkage::Mpi::engine ? installation().facade : "";
}

void set_injected_variables(const std::string &preload) {
    for (const char *name : injected_variables)
        set_variable(name, injected_value(name, variable(name), preload));
}

// `env LD_PRELOAD=libtool.so ./solver` would replace what we set, so its values gain ours too.
void inject_into_env_command(Words &command, const std::string &preload) {
    for (auto word = command.begin() + 1; word != command.end(); ++word) {
        if (word->starts_with('-')) {
            const bool takes_value =
                *word == "-u" || *word == "--unset" || *word == "-C" || *word == "--chdir";
            if (takes_value && word + 1 != command.end()) ++word;
        } else if (word->find('=') == std::string::npos) {
            return;
        } else {
            *word = injected_assignment(*word, preload);
        }
    }
}

void explain_refusal(const std::string &program, const std::string &library) {
    const Installation &paths = installation();
    // In one write, so that the lines of several ranks do not mix.
    print_error(program + " was built for another MPI: it needs " + library +
                "\nexeunt: This Exeunt runs programs built for " + paths.engine_name + " (" +
                paths.engine_library + ").\nexeunt: Rebuild it with " + paths.bindir +
                "/mpicc, or use an Exeunt that was configured for its MPI.");
}

} // namespace

std::string injected_value(std::string_view name, const std::string &value,
                           const std::string &preload) {
    if (name == "LD_PRELOAD") return with_preload(value, preload);
    if (name == "LD_LIBRARY_PATH") return with_facade_folder(value);
    if (name == "ASAN_OPTIONS") return without_link_order_check(value);
    return value;
}

std::string injected_assignment(const std::string &assignment, const std::string &preload) {
    const std::size_t equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    return name + '=' + injected_value(name, assignment.substr(equals + 1), preload);
}

bool inject(const std::string &program, Words &command) {
    if (ElfFile(program).is_for_another_machine()) return true;
    const std::string library_path = with_facade_folder(variable("LD_LIBRARY_PATH"));
    Linkage linkage = linkage_of(program, library_path);
    if (linkage.mpi == Linkage::Mpi::other) {
        explain_refusal(program, linkage.other_library);
        return false;
    }
    if (linkage.mpi == Linkage::Mpi::none) linkage = linkage_of_arguments(command, library_path);
    const std::string preload = preload_for(linkage);
    set_injected_variables(preload);
    if (file_name(program) == "env") inject_into_env_command(command, preload);
    return true;
}

void inject_into_launcher_environment() {
    set_injected_variables(installation().core);
}

void run_on_exeunt(Words command, const std::string &search_path, std::string_view argv0_suffix) {
    const auto program = find_program(command[0], search_path);
    if (!program) exit_with_error(not_found, command[0] + " is not a program that can be run");
    if (!inject(*program, command)) std::_Exit(cannot_run);
    command[0] += argv0_suffix;
    execute(*program, command);
}

} // namespace exeunt::launcher
