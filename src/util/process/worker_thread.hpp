// Exeunt's own threads. They take no signal, and as little address space as they can.
#pragma once

#include <csignal>
#include <functional>
#include <optional>
#include <pthread.h>
#include <utility>

namespace exeunt {

// While it lives the calling thread takes no signal, and threads that it creates never do.
class SignalsBlocked {
public:
    SignalsBlocked();
    SignalsBlocked(const SignalsBlocked &) = delete;
    SignalsBlocked &operator=(const SignalsBlocked &) = delete;
    ~SignalsBlocked();

private:
    sigset_t before_{};
};

// Like std::thread, which cannot be given a stack size.
class WorkerThread {
public:
    WorkerThread() = default;
    // Throws std::system_error if no thread can be had. `name` must last.
    WorkerThread(const char *name, std::function<void()> work);
    WorkerThread(WorkerThread &&other) noexcept
        : handle_(std::exchange(other.handle_, std::nullopt)) {}
    WorkerThread &operator=(WorkerThread &&other) noexcept {
        handle_.swap(other.handle_);
        return *this;
    }
    // Detaches the thread, unless it has been joined.
    ~WorkerThread();

    [[nodiscard]] bool joinable() const { return handle_.has_value(); }
    void join();

private:
    std::optional<pthread_t> handle_;
};

// A worker can find itself in exit handlers, through MPI_Abort.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool on_worker_thread = false;

// What pthread_create is given for every worker.
void *run_worker(void *task);

// Thread-local data comes out of each thread's stack, and glibc leaves only a few KB beside it.
// This makes the default large enough for the threads that a library starts on our behalf.
void make_default_stack_usable();

} // namespace exeunt
