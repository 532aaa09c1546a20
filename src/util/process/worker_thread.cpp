#include "util/process/worker_thread.hpp"

#include "util/process/modules.hpp"

#include <memory>
#include <system_error>

namespace exeunt {
namespace {

struct Task {
    const char *name;
    std::function<void()> work;
};

// Reading debug information takes the most, at under 200 KB.
std::size_t stack_size() {
    constexpr std::size_t own_use = std::size_t{1} << 20;
    return own_use + thread_local_bytes();
}

} // namespace

SignalsBlocked::SignalsBlocked() {
    sigset_t all{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
}

SignalsBlocked::~SignalsBlocked() {
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

void *run_worker(void *task) {
    on_worker_thread = true;
    const std::unique_ptr<Task> own(static_cast<Task *>(task));
    pthread_setname_np(pthread_self(), own->name);
    own->work();
    return nullptr;
}

WorkerThread::WorkerThread(const char *name, std::function<void()> work) {
    auto task = std::make_unique<Task>(Task{name, std::move(work)});
    const SignalsBlocked blocked;
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size());
    pthread_t handle{};
    const int error = pthread_create(&handle, &attributes, run_worker, task.get());
    pthread_attr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start a thread");
    static_cast<void>(task.release());
    handle_ = handle;
}

WorkerThread::~WorkerThread() {
    if (handle_) pthread_detach(*handle_);
}

void WorkerThread::join() {
    if (const auto handle = std::exchange(handle_, std::nullopt)) pthread_join(*handle, nullptr);
}

void make_default_stack_usable() {
    pthread_attr_t attributes{};
    if (pthread_getattr_default_np(&attributes) != 0) return;
    std::size_t size = 0;
    pthread_attr_getstacksize(&attributes, &size);
    if (size < stack_size() && pthread_attr_setstacksize(&attributes, stack_size()) == 0)
        pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

} // namespace exeunt
