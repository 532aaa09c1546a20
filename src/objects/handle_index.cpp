#include "objects/handle_index.hpp"

#include <algorithm>
#include <memory>
#include <span>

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
    const std::span<Link> old(heads_.load(), mask_ + 1);
    const std::size_t count = std::max(fewest_buckets, 2 * old.size());
    table_ = new (operator new(sizeof(Table) + count * sizeof(Link))) Table{table_};
    auto *heads = reinterpret_cast<Link *>(table_ + 1);
    std::uninitialized_fill_n(heads, count, &end.value);
    const std::uint32_t writing = version_.begin_write();
    for (const Link &head : old) {
        for (Object *object = head; object != &end.value;) {
            Object *next = object->next_in_bucket;
            push(heads[spread(object->handle) & (count - 1)], *object);
            object = next;
        }
    }
    heads_.store(heads, std::memory_order_release);
    mask_.store(count - 1, std::memory_order_release);
    version_.end_write(writing);
}

void HandleIndex::insert(Object &object) {
    if (table_ == nullptr || size_ > mask_) grow();
    push(head_of(object.handle), object);
    object.indexed = true;
    size_++;
}

void HandleIndex::remove(Object &object) {
    Link *link = &head_of(object.handle);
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
