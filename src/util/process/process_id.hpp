// Naming a process where ranks may each have a PID namespace of their own, as in containers.
#pragma once

#include <cstdint>

namespace exeunt {

struct ProcessId {
    std::uint64_t pid_namespace = 0; // its inode number, or 0 for the host's own
    int pid = 0;                     // in that namespace

    bool operator==(const ProcessId &) const = default;
};

ProcessId own_process_id();

// How the process that /proc lists as `pid` knows itself. It may be in a namespace below ours.
ProcessId process_id_of(int pid);

// False in a PID namespace that has kept its parent's /proc, whose numbers are then not ours.
bool proc_shows_own_namespace();

// Whether `process.pid` names that process here too, to kill(2) and in /proc.
bool pid_is_valid_here(const ProcessId &process);

} // namespace exeunt
