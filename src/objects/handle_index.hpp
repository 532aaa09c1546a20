// From a handle to its record. Readers take no lock; the registry's lock orders the writers.
#pragma once

#include "objects/object.hpp"
#include "util/seq_lock.hpp"

namespace exeunt::objects {

class HandleIndex {
public:
    // May miss a record while another thread edits the index.
    [[nodiscard]] Object *try_find(Handle handle) const {
        const Buckets *buckets = buckets_.load(std::memory_order_acquire);
        if (buckets == nullptr) return nullptr;
        Object *object = buckets->of(handle).load(std::memory_order_acquire);
        for (; object != nullptr; object = object->next_in_bucket.load(std::memory_order_acquire))
            if (object->handle == handle) [[likely]]
                break;
        return object;
    }

    [[nodiscard]] Object *find(Handle handle) const {
        Object *object = try_find(handle);
        return object != nullptr ? object : confirm_miss(handle);
    }

    void insert(Object &object);
    void remove(Object &object);

private:
    // Followed in memory by the heads of its chains.
    struct Buckets {
        std::size_t mask;
        Buckets *outgrown; // a reader may still be in it

        [[nodiscard]] std::atomic<Object *> &at(std::size_t index) const {
            return reinterpret_cast<std::atomic<Object *> *>(const_cast<Buckets *>(this) +
                                                             1)[index];
        }
        [[nodiscard]] std::atomic<Object *> &of(Handle handle) const {
            return at(spread(handle) & mask);
        }
    };

    [[nodiscard]] Object *confirm_miss(Handle handle) const;
    void grow();

    std::atomic<Buckets *> buckets_{nullptr};
    SeqLock<std::uint32_t> version_; // held while a reader could be led off its chain
    std::size_t size_ = 0;
};

} // namespace exeunt::objects
