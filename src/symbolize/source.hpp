// Where in the user's program an address lies, and where on the machine this process runs.
// libdw and hwloc sit in a plugin that is loaded on first use, so a quiet job never maps them.
// Any thread may call these, also during exit.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace exeunt::symbolize {

struct SourceFrame {
    std::string function; // demangled, without parameters; may be empty
    std::string file;     // empty without debug info
    int line = 0;
    std::string module;       // the executable or library
    std::uint64_t offset = 0; // from the function if it is known, else from the module

    bool operator==(const SourceFrame &) const = default;
};

// The caller's registers at a call: enough to unwind a thread that sits in that call.
struct CallerRegisters {
    std::uintptr_t return_address = 0;
    std::uintptr_t stack_pointer = 0; // the callee's canonical frame address
    std::uintptr_t frame_pointer = 0;
};

struct Locality {
    std::string host;
    int package = -1;      // of the last core that the thread ran on
    int core = -1;         // logical index
    int allowed_cores = 0; // that the thread is bound to
    int host_cores = 0;    // that this job may use

    bool operator==(const Locality &) const = default;
};

// The call that `return_address` follows.
SourceFrame locate(const void *return_address);

// "solver.cpp:88", or "run_step+0x1c (solver)" without debug info.
std::string place(const SourceFrame &frame);

// The user's frames of another thread of this process, innermost first, inlined ones too. It
// leaves out the engine's language bindings and whatever lies above main. It never faults,
// even if the thread moves on meanwhile.
std::vector<SourceFrame> unwind(const CallerRegisters &registers);

// The two steps of `unwind`. The first is quick, and gives at least one address: one inside each
// frame's current instruction. The second reads debug information, and needs no stack.
std::vector<std::uint64_t> walk_stack(const CallerRegisters &registers);
std::vector<SourceFrame> users_frames(std::span<const std::uint64_t> pcs);

// Whether the file name is that of an engine's Fortran or C++ binding library.
bool is_language_binding(std::string_view module);

Locality locality_of(int thread_id);

} // namespace exeunt::symbolize
