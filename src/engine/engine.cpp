#include "engine/engine.hpp"

#include "config.h"
#include "engine/other_mpi.hpp"
#include "report/notice.hpp"
#include "symbolize/source.hpp"
#include "util/modules.hpp"

#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>

namespace exeunt::engine {
namespace {

struct Loaded {
    void *library = nullptr;
    AddressRange engine;
    AddressRange core;
};

// mpif.h, use mpi, use mpi_f08 and C++ are four libraries at most.
constinit std::array<AddressRange, 8> binding_ranges{};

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

bool in_language_binding(const void *address) {
    return std::any_of(binding_ranges.begin(),
                       binding_ranges.begin() + binding_count.load(std::memory_order_acquire),
                       [&](const AddressRange &range) { return range.holds(address); });
}

[[gnu::noinline]] const void *unwind_past_bindings(const void *return_address) {
    struct Search {
        const void *from;
        const void *found = nullptr;
    } search{return_address};
    const auto visit = [](_Unwind_Context *context, void *data) {
        auto &[from, found] = *static_cast<Search *>(data);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto *address = reinterpret_cast<const void *>(_Unwind_GetIP(context));
        if (found == nullptr && address != from) return _URC_NO_REASON;
        found = address;
        return in_language_binding(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &search);
    return search.found != nullptr ? search.found : return_address;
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

void find_language_bindings() {
    if (binding_count > 0) return;
    const Modules modules;
    std::size_t count = 0;
    for (const Module &module : modules.all())
        if (symbolize::is_language_binding(module.name) && count < binding_ranges.size())
            binding_ranges.at(count++) = module.range;
    binding_count = count;
}

const void *past_language_bindings(const void *return_address) {
    return in_language_binding(return_address) ? unwind_past_bindings(return_address)
                                               : return_address;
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
