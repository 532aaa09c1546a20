#include "objects/attr/table.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace exeunt::attr {

Table::Block *Table::allocate(Index places) {
    void *memory = operator new(sizeof(Block) + places * (sizeof(Entry) + sizeof(Relaxed<Index>)));
    auto *storage = new (memory) Block{.mask = places - 1};
    storage->buckets = reinterpret_cast<Relaxed<Index> *>(&storage->entry(places));
    return storage;
}

void Table::clone_into(Table &copy) const {
    const Block &from = *block();
    Block &to = *allocate(from.mask + 1);
    to.used = from.used;
    to.vacant = from.vacant;
    to.serial = from.serial;
    // Entries are atomics of plain values, which nobody is writing.
    std::memcpy(static_cast<void *>(&to.entry(none)), static_cast<const void *>(&from.entry(none)),
                (from.used + 1) * sizeof(Entry));
    std::memcpy(static_cast<void *>(to.buckets), static_cast<const void *>(from.buckets),
                (from.mask + 1) * sizeof(Relaxed<Index>));
    copy.size_ = size_;
    copy.block_.store(&to, std::memory_order_release);
}

void Table::clear() {
    if (empty()) return;
    Block &storage = *block();
    if (concurrent)
        std::fill_n(storage.buckets, storage.mask + 1, none);
    else
        std::memset(static_cast<void *>(storage.buckets), 0,
                    (storage.mask + 1) * sizeof(Relaxed<Index>));
    storage.used = 0;
    storage.vacant = none;
    storage.entry(none).older = none;
    storage.entry(none).newer = none;
    size_ = 0;
}

[[gnu::noinline]] void Table::reserve(Index count) {
    Block *old = block();
    if (old != nullptr && count <= old->mask) return;
    const Index places = std::bit_ceil(count + 1);
    Block *grown = allocate(places);
    grown->outgrown = old;
    if (old != nullptr) {
        grown->used = old->used;
        grown->vacant = old->vacant;
        grown->serial = old->serial;
    }
    // All zeros is an empty entry or bucket, and no reader has this block yet.
    std::memset(static_cast<void *>(&grown->entry(none)), 0,
                places * (sizeof(Entry) + sizeof(Relaxed<Index>)));
    if (old != nullptr) std::copy_n(&old->entry(none), old->used + 1, &grown->entry(none));
    for (Index index = grown->entry(none).newer; index != none; index = grown->entry(index).newer) {
        Entry &entry = grown->entry(index);
        entry.next_in_bucket = grown->bucket(entry.key);
        grown->bucket(entry.key) = index;
    }
    block_.store(grown, std::memory_order_release);
}

[[gnu::noinline]] void Table::free_blocks() {
    for (Block *storage = block_.exchange(nullptr); storage != nullptr;) {
        Block *outgrown = storage->outgrown;
        operator delete(storage);
        storage = outgrown;
    }
}

} // namespace exeunt::attr
