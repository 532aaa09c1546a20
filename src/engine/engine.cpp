#include "engine/engine.hpp"

#include "config.h"
#include "engine/other_mpi.hpp"
#include "report/notice.hpp"
#include "util/process/modules.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace exeunt::engine {
namespace {

struct Loaded {
    void *library = nullptr;
    AddressRange engine;
    AddressRange core;
};

void *open_engine() {
    refuse_other_mpi();
    // Global, because Open MPI's plugins look for its symbols there.
    void *library = dlopen(EXEUNT_ENGINE_LIBRARY, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
    if (library != nullptr) return library;
    report::publish(
        report::Notice{report::Severity::error,
                       "no-engine",
                       "cannot load the engine, " EXEUNT_ENGINE_NAME " " EXEUNT_ENGINE_VERSION,
                       {dlerror()}, // NOLINT(concurrency-mt-unsafe): it is per thread in glibc
                       {"Install it again, or build Exeunt for the MPI that is here."}});
    _exit(1);
}

const Loaded &loaded() {
    static const Loaded once = [] {
        void *library = open_engine();
        resolve(api, library);
        return Loaded{library, module_holding(dlsym(library, "PMPI_Init")).range,
                      module_holding(&api).range};
    }();
    return once;
}

} // namespace

void load() {
    loaded();
}

void *symbol(const char *name) {
    return dlsym(loaded().library, name);
}

bool calls_itself(const void *return_address) {
    if (loaded().engine.holds(return_address) || loaded().core.holds(return_address)) return true;
    if (plugin_prefixes.empty()) return false;
    const std::string name = module_holding(return_address).name;
    return std::ranges::any_of(plugin_prefixes,
                               [&](std::string_view prefix) { return name.starts_with(prefix); });
}

void find_shared_request() {
    std::array<MPI_Request, 2> sends{};
    for (MPI_Request &send : sends)
        api.Isend(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &send);
    if (sends[0] == sends[1]) shared_request = to_handle(sends[0]);
    for (MPI_Request &send : sends) api.Wait(&send, MPI_STATUS_IGNORE);
}

std::vector<Predefined> predefined_handles() {
#define EXEUNT_ENTRY(kind, name) Predefined{Kind::kind, to_handle(name), #name},
    return {EXEUNT_PREDEFINED_HANDLES(EXEUNT_ENTRY)};
#undef EXEUNT_ENTRY
}

} // namespace exeunt::engine
