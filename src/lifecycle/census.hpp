// Tells the engine's threads and ours, which never call MPI, from the program's.
#pragma once

#include "base/modules.hpp"
#include "watch/threads.hpp"

namespace exeunt::lifecycle {

// Around the start of the engine or the watch. It matters only for threads whose start routine is
// not known: those born during its life are not the program's, if no other thread could make them.
class Census {
public:
    Census();
    ~Census();
    Census(const Census &) = delete;
    Census &operator=(const Census &) = delete;

private:
    bool alone_;
};

// Empty if threads cannot be listed.
std::vector<watch::ThreadId> program_threads(const Modules &modules);

} // namespace exeunt::lifecycle
