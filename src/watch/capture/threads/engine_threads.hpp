// Tells the engine's threads and ours, which never call MPI, from the program's.
#pragma once

#include "util/process/modules.hpp"
#include "util/process/threads.hpp"

namespace exeunt::watch {

// Around the start of the engine or the watch. It matters only for threads whose start routine is
// not known: those born during its life are not the program's, if no other thread could make them.
class EngineThreadScope {
public:
    EngineThreadScope();
    ~EngineThreadScope();
    EngineThreadScope(const EngineThreadScope &) = delete;
    EngineThreadScope &operator=(const EngineThreadScope &) = delete;

private:
    bool alone_;
};

// Empty if threads cannot be listed.
std::vector<ThreadId> program_threads(const Modules &modules);

bool is_engine_library(const Module &module);

// Whether all that the engine started sleep in the kernel.
bool engine_threads_sleep(const Modules &modules);

// Whether the program itself uses a library that the engine communicates through. That library's
// threads may then wake the program's.
bool shares_engine_threads();

} // namespace exeunt::watch
