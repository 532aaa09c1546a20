#include "lifecycle/census.hpp"

#include "base/scope.hpp"
#include "base/threading.hpp"
#include "base/worker_thread.hpp"
#include "watch/slot.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace exeunt::lifecycle {
namespace {

struct Bystanders {
    SpinLock lock;
    std::vector<watch::ThreadId> threads;
};

// The engines and what they communicate through. A GPU's runtime is not among them: an engine may
// start it, but its threads run the program's callbacks.
constexpr std::array<std::string_view, 17> engine_libraries = {
    "libmpi.",  "libmpich.", "libmpi_abi.", "libopen-pal", "libopen-rte", "mca_",
    "libmca_",  "libpmi",    "libucs.",     "libucp.",     "libuct",      "libucc",
    "libhcoll", "libfabric", "libpsm",      "libibverbs",  "librdmacm"};

bool was_born_inside_init(const watch::ThreadId &thread) {
    auto &bystanders = immortal<Bystanders>();
    const std::lock_guard guard(bystanders.lock);
    return std::ranges::count(bystanders.threads, thread) > 0;
}

bool never_calls_mpi(const watch::ThreadId &thread, const Modules &modules) {
    const void *routine = watch::start_routine_of(thread.tid);
    if (routine == nullptr) return was_born_inside_init(thread);
    const Module *module = modules.holding(routine);
    return routine == &run_worker ||
           (module != nullptr &&
            std::ranges::any_of(engine_libraries, [&](std::string_view prefix) {
                return module->name.starts_with(prefix);
            }));
}

} // namespace

std::vector<watch::ThreadId> program_threads(const Modules &modules) {
    std::vector<watch::ThreadId> threads = watch::process_threads();
    const std::vector<watch::Slot *> slots = watch::all_slots();
    std::erase_if(threads, [&](const watch::ThreadId &thread) {
        const bool has_called = std::ranges::count(slots, thread.tid, [](watch::Slot *slot) {
                                    return slot->thread_id.get();
                                }) > 0;
        return !has_called && never_calls_mpi(thread, modules);
    });
    return threads;
}

Census::Census()
    : alone_(std::ranges::count(watch::process_threads(), false, was_born_inside_init) == 1) {}

Census::~Census() {
    if (!alone_) return;
    std::vector<watch::ThreadId> others = watch::process_threads();
    std::erase_if(others, [](const watch::ThreadId &thread) { return thread.tid == gettid(); });
    auto &bystanders = immortal<Bystanders>();
    const std::lock_guard guard(bystanders.lock);
    if (!others.empty()) bystanders.threads.swap(others);
}

} // namespace exeunt::lifecycle
