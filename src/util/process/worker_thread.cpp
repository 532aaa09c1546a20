#include "util/process/worker_thread.hpp"

#include "util/process/modules.hpp"

#include <memory>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>

namespace exeunt {
namespace {

struct Task {
    const char *name;
    std::function<void()> work;
    sem_t *released; // to post once it has given back its thread-local pages; null if they are few
};

constexpr std::size_t large_thread_locals = std::size_t{256} << 10;

// glibc writes a new thread's whole copy of the program's thread-local data, which a worker never
// uses. A page of zeros reads the same once it is given back. A sanitizer keeps its own state
// there, so nothing that it sees may come between the test and the system call.
[[gnu::no_sanitize_thread]] void release_zero_pages(const void *start, std::size_t size) {
    const auto page_size = static_cast<std::size_t>(getpagesize());
    const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(start) % page_size;
    for (std::size_t offset = unaligned; offset + page_size <= size; offset += page_size) {
        const auto *page = static_cast<const std::uint64_t *>(
            static_cast<const void *>(static_cast<const char *>(start) + offset));
        std::uint64_t bits = 0;
        for (std::size_t index = 0; index < page_size / sizeof bits; index++) bits |= page[index];
        if (bits == 0) syscall(SYS_madvise, page, page_size, MADV_DONTNEED);
    }
}

// Reading debug information takes the most, at under 200 KB.
std::size_t stack_size(std::size_t thread_locals) {
    constexpr std::size_t own_use = std::size_t{1} << 20;
    return own_use + thread_locals;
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
    if (own->released != nullptr) {
        visit_thread_local_blocks(release_zero_pages);
        sem_post(own->released);
    }
    own->work();
    return nullptr;
}

WorkerThread::WorkerThread(const char *name, std::function<void()> work) {
    sem_t released{};
    sem_init(&released, 0, 0);
    const std::size_t thread_locals = thread_local_bytes();
    const bool releases = thread_locals >= large_thread_locals;
    auto task = std::make_unique<Task>(Task{name, std::move(work), releases ? &released : nullptr});
    const SignalsBlocked blocked;
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size(thread_locals));
    pthread_t handle{};
    const int error = pthread_create(&handle, &attributes, run_worker, task.get());
    pthread_attr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start a thread");
    static_cast<void>(task.release());
    handle_ = handle;
    // Or several workers that start in a row could hold their copies at once.
    while (releases && sem_wait(&released) != 0) continue;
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
    const std::size_t needed = stack_size(thread_local_bytes());
    if (size < needed && pthread_attr_setstacksize(&attributes, needed) == 0)
        pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

} // namespace exeunt
