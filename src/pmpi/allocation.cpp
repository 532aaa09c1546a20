// The core's private operator new. A thread's first call of malloc or free reserves an arena of
// 64 MB, which counts against `ulimit -v`. So our workers call neither, and have a pool instead.
#include "util/process/worker_thread.hpp"
#include "util/threading.hpp"

#include <cstdlib>
#include <memory_resource>
#include <mutex>
#include <new>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// A sanitizer must see every allocation, and reserves terabytes itself.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
namespace exeunt {
namespace {

struct alignas(std::max_align_t) BlockHeader {
    std::size_t pooled_size; // 0 for a block from malloc
    BlockHeader *next_to_free;
};

// By system call, since UCX hooks the C library's mmap with code that allocates.
class MappedMemory final : public std::pmr::memory_resource {
    void *do_allocate(std::size_t size, std::size_t /*alignment*/) override {
        const long address = syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (address == -1) throw std::bad_alloc();
        return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
    }
    void do_deallocate(void *memory, std::size_t size, std::size_t /*alignment*/) override {
        syscall(SYS_munmap, memory, size);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource &other) const noexcept override {
        return this == &other;
    }
};

struct WorkerPool {
    MappedMemory pages;
    std::pmr::unsynchronized_pool_resource blocks{
        {.max_blocks_per_chunk = 256, .largest_required_pool_block = 4096}, &pages};
    SpinLock lock;
};

// Never destroyed, and not itself from operator new.
WorkerPool &worker_pool() {
    alignas(WorkerPool) static std::byte storage[sizeof(WorkerPool)];
    static auto *const pool = new (storage) WorkerPool;
    return *pool;
}

// Blocks from malloc that a worker is done with, for the program's threads to free.
constinit std::atomic<BlockHeader *> left_by_workers{nullptr};

[[gnu::noinline]] void *allocate_from_pool(std::size_t size) {
    WorkerPool &pool = worker_pool();
    const std::lock_guard guard(pool.lock);
    return pool.blocks.allocate(size);
}

[[gnu::noinline]] void free_elsewhere(BlockHeader *block) {
    if (block->pooled_size != 0) {
        WorkerPool &pool = worker_pool();
        const std::lock_guard guard(pool.lock);
        return pool.blocks.deallocate(block, block->pooled_size);
    }
    block->next_to_free = left_by_workers.load();
    while (!left_by_workers.compare_exchange_weak(block->next_to_free, block)) continue;
}

void *allocate_from_malloc(std::size_t size) {
    if (left_by_workers.load(std::memory_order_relaxed) != nullptr) [[unlikely]]
        for (BlockHeader *block = left_by_workers.exchange(nullptr); block != nullptr;)
            std::free(std::exchange(block, block->next_to_free));
    return std::malloc(size);
}

} // namespace
} // namespace exeunt

void *operator new(std::size_t size) {
    using namespace exeunt;
    if (size > PTRDIFF_MAX) throw std::bad_alloc();
    size += sizeof(BlockHeader);
    void *memory = on_worker_thread ? allocate_from_pool(size) : allocate_from_malloc(size);
    if (memory == nullptr) throw std::bad_alloc();
    return new (memory) BlockHeader{on_worker_thread ? size : 0, nullptr} + 1;
}

void operator delete(void *memory) noexcept {
    using namespace exeunt;
    if (memory == nullptr) return;
    BlockHeader *block = static_cast<BlockHeader *>(memory) - 1;
    if (block->pooled_size != 0 || on_worker_thread) [[unlikely]]
        return free_elsewhere(block);
    std::free(block);
}

void operator delete(void *memory, std::size_t /*size*/) noexcept {
    operator delete(memory);
}
// NOLINTEND(cppcoreguidelines-no-malloc)

#endif
