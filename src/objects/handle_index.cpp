#include "objects/handle_index.hpp"

#include <memory>

namespace exeunt::objects {
namespace {

constexpr std::size_t fewest_buckets = 512;

void push(std::atomic<Object *> &head, Object &object) {
    object.next_in_bucket.store(head.load(std::memory_order_relaxed), std::memory_order_release);
    head.store(&object, std::memory_order_release);
}

} // namespace

Object *HandleIndex::confirm_miss(Handle handle) const {
    for (;; sched_yield()) {
        const std::uint32_t version = version_.begin_read();
        Object *object = try_find(handle);
        if (object != nullptr || version_.validate(version)) return object;
    }
}

[[gnu::noinline]] void HandleIndex::grow() {
    Buckets *old = buckets_.load(std::memory_order_relaxed);
    const std::size_t count = old == nullptr ? fewest_buckets : 2 * (old->mask + 1);
    void *memory = operator new(sizeof(Buckets) + count * sizeof(std::atomic<Object *>));
    auto *grown = new (memory) Buckets{count - 1, old};
    std::uninitialized_value_construct_n(&grown->at(0), count);
    const std::uint32_t writing = version_.begin_write();
    for (std::size_t index = 0; old != nullptr && index <= old->mask; index++) {
        for (Object *object = old->at(index); object != nullptr;) {
            Object *next = object->next_in_bucket;
            push(grown->of(object->handle), *object);
            object = next;
        }
    }
    buckets_.store(grown, std::memory_order_release);
    version_.end_write(writing);
}

void HandleIndex::insert(Object &object) {
    const Buckets *buckets = buckets_.load(std::memory_order_relaxed);
    if (buckets == nullptr || size_ > buckets->mask) grow();
    push(buckets_.load(std::memory_order_relaxed)->of(object.handle), object);
    object.indexed = true;
    size_++;
}

void HandleIndex::remove(Object &object) {
    std::atomic<Object *> *link = &buckets_.load(std::memory_order_relaxed)->of(object.handle);
    for (Object *next = nullptr; (next = link->load(std::memory_order_relaxed)) != &object;)
        link = &next->next_in_bucket;
    // A reader may be following this record's link, and the record will be reused in another chain.
    const std::uint32_t writing = version_.begin_write();
    link->store(object.next_in_bucket.load(std::memory_order_relaxed), std::memory_order_release);
    version_.end_write(writing);
    object.indexed = false;
    size_--;
}

} // namespace exeunt::objects
