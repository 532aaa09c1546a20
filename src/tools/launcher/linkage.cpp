#include "tools/launcher/linkage.hpp"

#include "tools/launcher/elf_file.hpp"
#include "tools/launcher/installation.hpp"
#include "tools/launcher/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

struct SharedLibrary {
    std::string name;
    std::string path; // the name again, if the loader did not find it
};

// What ldd would print. Only the loader knows all the rules of its search.
std::string loader_listing(const std::string &program, const std::string &library_path) {
    // $ORIGIN is the folder of the file itself, not that of a symbolic link to it.
    std::array<char, PATH_MAX> file{};
    std::array<int, 2> ends{};
    if (realpath(program.c_str(), file.data()) == nullptr || pipe2(ends.data(), O_CLOEXEC) != 0)
        return {};
    const Words command = {installation().loader, file.data()};
    const Words environment = {"LD_TRACE_LOADED_OBJECTS=1", "LD_LIBRARY_PATH=" + library_path};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                  as_argv(command).data(), as_argv(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::string listing = read_all(ends[0]);
    close(ends[0]);
    if (error == 0) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return listing;
}

// In the order in which the loader searches them for a symbol. A line of the listing is
// "NAME => PATH (ADDRESS)", "NAME => not found" or "PATH (ADDRESS)".
std::vector<SharedLibrary> libraries_of(const std::string &program,
                                        const std::string &library_path) {
    constexpr std::string_view arrow = " => ";
    std::vector<SharedLibrary> libraries;
    for (const std::string &line : split(loader_listing(program, library_path), "\n\t")) {
        const std::string entry = line.substr(0, line.rfind(" (0x"));
        const std::size_t name_end = entry.find(arrow);
        const std::string name = entry.substr(0, name_end);
        const bool has_path = name_end != std::string::npos && entry != line;
        libraries.push_back({std::string(file_name(name)),
                             has_path ? entry.substr(name_end + arrow.size()) : name});
    }
    return libraries;
}

Linkage::Mpi which_mpi(const SharedLibrary &library) {
    const Installation &paths = installation();
    if (library.name.starts_with("libexeunt.so.")) return Linkage::Mpi::exeunt;
    if (!library.name.starts_with("libmpi.so.") && !library.name.starts_with("libmpich.so.") &&
        !library.name.starts_with("libmpi_abi.so.") && library.name != file_name(paths.facade))
        return Linkage::Mpi::none;
    if (is_same_file(library.path, paths.facade)) return Linkage::Mpi::exeunt;
    if (is_same_file(library.path, paths.engine_library)) return Linkage::Mpi::engine;
    return Linkage::Mpi::other;
}

bool is_profiler(const SharedLibrary &library) {
    const Words defined = ElfFile(library.path).exported_symbols("MPI_");
    if (defined.empty()) return false;
    // The engine's Fortran library has MPI_ names too, but none of the core's.
    const Words ours = ElfFile(installation().core).exported_symbols("MPI_");
    return std::ranges::find_first_of(defined, ours) != defined.end();
}

// Most programs need MPI before any other library, which saves each rank from asking the loader.
// The facade's folder leads LD_LIBRARY_PATH, so only a DT_RPATH is searched before it.
bool starts_with_exeunt(const ElfFile &program) {
    const std::string_view first = program.first_dynamic_string(DT_NEEDED);
    return first == file_name(installation().core) ||
           (first == file_name(installation().facade) &&
            program.first_dynamic_string(DT_RPATH).empty());
}

} // namespace

Linkage linkage_of(const std::string &program, const std::string &library_path) {
    const ElfFile file(program);
    if (!file.is_dynamic_program()) return {};
    Linkage linkage;
    if (starts_with_exeunt(file)) {
        linkage.mpi = Linkage::Mpi::exeunt;
        return linkage;
    }
    const std::vector<SharedLibrary> libraries = libraries_of(program, library_path);
    for (auto library = libraries.begin(); library != libraries.end(); ++library) {
        linkage.mpi = which_mpi(*library);
        if (linkage.mpi == Linkage::Mpi::none) continue;
        if (linkage.mpi == Linkage::Mpi::other)
            linkage.other_library = library->path;
        else
            linkage.has_profiler = std::any_of(libraries.begin(), library, is_profiler);
        break;
    }
    return linkage;
}

} // namespace exeunt::launcher
