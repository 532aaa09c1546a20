#include "engine/other_mpi.hpp"

#include "config.h"
#include "report/notice.hpp"
#include "util/process/modules.hpp"
#include "util/scope.hpp"
#include "util/threading.hpp"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <unistd.h>

namespace exeunt::engine {
namespace {

constexpr int cannot_run = 126; // as in a shell, and in mpiexec's own refusal

bool is_mpi_library(const std::string &name) {
    return name.starts_with("libmpi.so") || name.starts_with("libmpich.so") ||
           name.starts_with("libmpi_abi.so");
}

constinit Relaxed<bool> engine_is_loaded{false};

struct KnownDefinitions {
    SpinLock lock;
    std::uint64_t generation = 0; // of the loader, which they last for
    std::map<const char *, void *> by_symbol;
};

// In a module and the libraries that it needs.
void *find_from(const Module &module, const char *symbol) {
    void *scope =
        module.path.empty() ? nullptr : dlopen(module.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (scope == nullptr) return nullptr;
    const ScopeExit closing([&] { dlclose(scope); });
    return dlsym(scope, symbol);
}

void *find_own_definition(const char *symbol, const void *return_address) {
    if (dlopen(EXEUNT_ENGINE_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
        engine_is_loaded = true;
        return nullptr;
    }
    void *found = dlsym(RTLD_NEXT, symbol);
    if (found == nullptr) found = find_from(module_holding(return_address), symbol);
    const Module home = module_holding(found);
    const bool is_real_mpi = is_mpi_library(home.name) && find_from(home, "PMPI_Init") != nullptr;
    return is_real_mpi || home.range.holds(&engine_is_loaded) ? nullptr : found;
}

} // namespace

void *programs_own_definition(const char *symbol, const void *return_address) {
    if (engine_is_loaded) return nullptr;
    auto &known = immortal<KnownDefinitions>();
    const std::uint64_t generation = loader_generation();
    std::unique_lock guard(known.lock);
    if (std::exchange(known.generation, generation) != generation) known.by_symbol.clear();
    if (const auto entry = known.by_symbol.find(symbol); entry != known.by_symbol.end())
        return entry->second;
    guard.unlock();
    void *found = find_own_definition(symbol, return_address);
    dlerror(); // NOLINT(concurrency-mt-unsafe): the program must not find our failed lookups there
    guard.lock();
    return known.by_symbol[symbol] = found;
}

// NOLINTBEGIN(concurrency-mt-unsafe): the engine's start has just edited the environment too
void keep_core_from_children() {
    const char *preload = std::getenv("LD_PRELOAD");
    if (preload == nullptr) return;
    std::string others;
    bool has_core = false;
    for (std::string_view rest = preload; !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find_first_of(": "));
        rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
        if (entry.substr(entry.rfind('/') + 1).starts_with("libexeunt.so"))
            has_core = true;
        else if (!entry.empty())
            others.append(others.empty() ? "" : ":").append(entry);
    }
    if (has_core) others.empty() ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", others.c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

void refuse_other_mpi() {
    engine_is_loaded = true; // or the process ends
    if (dlopen(EXEUNT_ENGINE_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
    const Modules modules;
    for (const Module &module : modules.all()) {
        if (!is_mpi_library(module.name)) continue;
        report::publish({report::Severity::error,
                         "other-mpi",
                         "this program was built for another MPI: it has loaded " + module.name,
                         {"This Exeunt runs programs built for " EXEUNT_ENGINE_NAME
                          " " EXEUNT_ENGINE_VERSION " (" EXEUNT_ENGINE_LIBRARY ")."},
                         {"Rebuild it with Exeunt's mpicc, or use an Exeunt that was configured "
                          "for its MPI."}});
        _exit(cannot_run);
    }
}

} // namespace exeunt::engine
