// Where in the user's program an address lies, and where on the machine this process runs.
// libdw and hwloc sit in a plugin that is loaded on first use, so a quiet job never maps them.
// Any thread may call these, also during exit.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "symbolize/frame.hpp"
#include "symbolize/place.hpp"

namespace exeunt::symbolize {

struct Locality {
    std::string host;
    int package = -1;                // of the last core that the thread ran on
    int core = -1;                   // logical index
    int allowed_cores = 0;           // that the thread is bound to
    int host_cores = 0;              // that this job may use
    std::uint64_t pid_namespace = 0; // as in ProcessId

    bool operator==(const Locality &) const = default;
};

// The line of a place: for a return address, of the call that it follows.
SourceFrame locate(const void *place);

// Walks the stack of another thread of this process. It is quick, gives at least one address, one
// inside each frame's current instruction, and never faults, even if the thread moves on meanwhile.
std::vector<std::uint64_t> walk_stack(const CallerRegisters &registers);

// The frames at those addresses, innermost first, inlined ones too. It leaves out the engine's
// language bindings and whatever lies above main. It reads debug information, and needs no stack.
std::vector<SourceFrame> users_frames(std::span<const std::uint64_t> pcs);

Locality locality_of(int thread_id);

} // namespace exeunt::symbolize
