// A line of source as a report shows it, and whose code it is. Nothing here reads the process.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace exeunt::symbolize {

struct SourceFrame {
    std::string function; // demangled, without parameters; may be empty
    std::string file;     // empty without debug info
    int line = 0;
    std::string module;       // the executable or library; empty for interpreted code
    std::uint64_t offset = 0; // from the function if it is known, else from the module
    std::string via = {};     // what leads from this line to MPI: "H5Fclose", "a finalizer"

    bool operator==(const SourceFrame &) const = default;
};

// An exception that is the reason why a thread makes its call.
struct Exception {
    enum class State : std::uint8_t { none, unwinding, handled, uncaught };

    State state = State::none;
    std::string type = {}; // empty if it could not be read
    std::string message = {};
    SourceFrame at = {}; // where it was raised

    bool operator==(const Exception &) const = default;
};

// From the least to the most interesting.
enum class Owner : std::uint8_t {
    runtime, // a language's own library, or its binding of MPI, HDF5 or PETSc
    library, // any other installed package, or code with no debug info
    user,
};

Owner owner_of(const SourceFrame &frame);

// Judged by the path of an executable or library alone.
Owner owner_of_module(std::string_view path);

// The index of the frame that stands for a whole stack: if it can be, the user's innermost one.
std::size_t users_frame(std::span<const SourceFrame> frames);

// "solver.cpp:88", or "run_step+0x1c (solver)" without debug info.
std::string place(const SourceFrame &frame);

// "MPI_Barrier in H5Fclose at output.c:40". `call` may end in its arguments.
std::string call_at(std::string_view call, const SourceFrame &frame);

// Whether the file name is that of an engine's Fortran or C++ binding library.
bool is_language_binding(std::string_view module);

inline std::string_view file_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace exeunt::symbolize
