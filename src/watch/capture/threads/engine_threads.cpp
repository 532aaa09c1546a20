#include "watch/capture/threads/engine_threads.hpp"

#include "util/process/worker_thread.hpp"
#include "util/scope.hpp"
#include "util/threading.hpp"
#include "watch/capture/threads/wake_sources.hpp"
#include "watch/track/tracker.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace exeunt::watch {
namespace {

struct EngineThreads {
    SpinLock lock;
    std::vector<ThreadId> threads;
};

// The engines and what they communicate through. A GPU's runtime is not among them: an engine may
// start it, but its threads run the program's callbacks.
constexpr std::array<std::string_view, 17> engine_libraries = {
    "libmpi.",  "libmpich.", "libmpi_abi.", "libopen-pal", "libopen-rte", "mca_",
    "libmca_",  "libpmi",    "libucs.",     "libucp.",     "libuct",      "libucc",
    "libhcoll", "libfabric", "libpsm",      "libibverbs",  "librdmacm"};

bool was_born_inside_init(const ThreadId &thread) {
    auto &engine_threads = immortal<EngineThreads>();
    const std::lock_guard guard(engine_threads.lock);
    return std::ranges::count(engine_threads.threads, thread) > 0;
}

bool never_calls_mpi(const ThreadId &thread, const Modules &modules) {
    const void *routine = start_routine_of(thread.tid);
    if (routine == nullptr) return was_born_inside_init(thread);
    const Module *module = modules.holding(routine);
    return routine == &run_worker || (module != nullptr && is_engine_library(*module));
}

} // namespace

std::vector<ThreadId> program_threads(const Modules &modules) {
    std::vector<ThreadId> threads = process_threads();
    const std::vector<Slot *> slots = tracker.slots.all();
    std::erase_if(threads, [&](const ThreadId &thread) {
        const bool has_called = std::ranges::count(slots, thread.tid, [](Slot *slot) {
                                    return slot->thread_id.get();
                                }) > 0;
        return !has_called && never_calls_mpi(thread, modules);
    });
    return threads;
}

bool is_engine_library(const Module &module) {
    return module.is_among(engine_libraries);
}

bool engine_threads_sleep(const Modules &modules) {
    return std::ranges::all_of(proc::numbered_entries("/proc/self/task"), [&](int tid) {
        const auto stat = thread_stat(tid);
        if (!stat || stat->state == 'S') return true;
        const Module *module = modules.holding(start_routine_of(tid));
        return module == nullptr || !is_engine_library(*module);
    });
}

bool shares_engine_threads() {
    constexpr auto starts = std::to_array<std::string_view>(
        {"PMIx_Init", "ucp_worker_create", "fi_getinfo", "psm2_init", "shmem_init"});
    return !std::ranges::all_of(modules_importing(starts), is_engine_library);
}

EngineThreadScope::EngineThreadScope()
    : alone_(std::ranges::count(process_threads(), false, was_born_inside_init) == 1) {
    note_signal_handlers();
}

EngineThreadScope::~EngineThreadScope() {
    if (!alone_) return;
    std::vector<ThreadId> others = process_threads();
    std::erase_if(others, [](const ThreadId &thread) { return thread.tid == gettid(); });
    auto &engine_threads = immortal<EngineThreads>();
    const std::lock_guard guard(engine_threads.lock);
    if (!others.empty()) engine_threads.threads.swap(others);
}

} // namespace exeunt::watch
