#include "symbolize/describer.hpp"
#include "util/process/modules.hpp"
#include "util/process/worker_thread.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <string>
#include <system_error>
#include <thread>

namespace exeunt::symbolize {
namespace {

// A lookup takes from microseconds to a second, and two at once are rare.
constexpr std::chrono::microseconds retry_pause{200};

constinit const char *chosen_path = nullptr;
constinit std::atomic<const exeunt_describer *> loaded = nullptr;

// Not a mutex: a child that was forked in mid-use must see that the holder is not its own.
constinit std::atomic<pid_t> holder = 0;

// Well within the time that a rank has to describe itself.
constexpr std::chrono::seconds longest_load{2};

constinit std::atomic<bool> has_topology = false;
constinit std::atomic<bool> helper_is_loading = false;

// A failure is not remembered, since it may be for want of a descriptor.
void load_now(Describer::Dependencies dependencies) {
    if (loaded == nullptr) {
        const std::string path = chosen_path != nullptr ? chosen_path : private_file("describe.so");
        void *handle = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle != nullptr)
            loaded = static_cast<const exeunt_describer *>(dlsym(handle, EXEUNT_DESCRIBER_SYMBOL));
    }
    if (loaded == nullptr || dependencies != Describer::Dependencies::topology) return;
    loaded.load()->load_topology();
    has_topology = true;
}

// The program may hold the loader's lock, in a constructor that waits in MPI or finalizes. A worker
// that waited for the lock would stop answering and could not be joined, so a helper waits instead.
void load_with_helper() {
    if (helper_is_loading.exchange(true)) return;
    try {
        const WorkerThread helper("exeunt-load", [] {
            load_now(Describer::Dependencies::topology);
            helper_is_loading = false;
        });
    } catch (const std::system_error &) {
        helper_is_loading = false;
    }
    const auto deadline = std::chrono::steady_clock::now() + longest_load;
    while (helper_is_loading && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(retry_pause);
}

const exeunt_describer *load(Describer::Dependencies dependencies) {
    const bool ready =
        dependencies == Describer::Dependencies::topology ? has_topology.load() : loaded != nullptr;
    if (!ready) on_worker_thread ? load_with_helper() : load_now(dependencies);
    return loaded;
}

bool acquire() {
    const pid_t self = getpid();
    for (pid_t other = 0; !holder.compare_exchange_strong(other, self); other = 0) {
        if (other != self) return false;
        std::this_thread::sleep_for(retry_pause);
    }
    return true;
}

} // namespace

Describer::Describer(Dependencies dependencies) : plugin_(load(dependencies)) {
    if (plugin_ != nullptr && !acquire()) plugin_ = nullptr;
}

Describer::~Describer() {
    if (plugin_ != nullptr) holder = 0;
}

void Describer::load_from(const char *path) {
    chosen_path = path;
}

} // namespace exeunt::symbolize
