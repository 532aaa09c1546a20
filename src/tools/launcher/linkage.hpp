// Finds out how a program would reach MPI, without running it.
#pragma once

#include <string>

namespace exeunt::launcher {

struct Linkage {
    enum class Mpi {
        none,   // also a script, or an interpreter that loads MPI as it runs
        exeunt, // it links the core, or finds the facade by the engine's soname
        engine, // a DT_RPATH or an absolute path leads it past the facade
        other,
    };

    Mpi mpi = Mpi::none;
    std::string other_library; // for Mpi::other
    bool has_profiler = false; // a library ahead of MPI defines a function that the core does too
};

// `library_path` is the LD_LIBRARY_PATH that the program will get, with the facade's folder first.
Linkage linkage_of(const std::string &program, const std::string &library_path);

} // namespace exeunt::launcher
