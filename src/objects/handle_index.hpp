// From a handle to its record. Readers take no lock; the registry's lock orders the writers.
#pragma once

#include "objects/object.hpp"
#include "util/scope.hpp"
#include "util/seq_lock.hpp"

namespace exeunt::objects {

class HandleIndex {
public:
    // These two may miss a record while another thread edits the index.
    [[nodiscard]] Object *try_find(Handle handle) const {
        Object &object = find_or_end(handle);
        return &object != &end.value ? &object : nullptr;
    }
    [[nodiscard]] Object *try_find_live(Handle handle) const {
        Object &object = find_or_end(handle);
        if (!object.is_live()) [[unlikely]]
            return nullptr;
        return &object;
    }

    [[nodiscard]] Object *find(Handle handle) const {
        Object *object = try_find(handle);
        return object != nullptr ? object : confirm_miss(handle);
    }

    void insert(Object &object);
    void remove(Object &object);

private:
    using Link = std::atomic<Object *>;

    // Every chain ends in this record, which is never live. So a lookup tests no pointer for null.
    static inline constinit Undestroyed<Object> end{};
    static inline constinit Link empty_chain{&end.value};

    // The mask is read first and written last, so it never reaches past the heads.
    [[nodiscard]] Link &head_of(Handle handle) const {
        const std::size_t mask = mask_.load(std::memory_order_acquire);
        return heads_.load(std::memory_order_acquire)[spread(handle) & mask];
    }

    [[nodiscard]] Object &find_or_end(Handle handle) const {
        Object *object = head_of(handle).load(std::memory_order_acquire);
        while (__builtin_expect(object->handle != handle, 0) && object != &end.value)
            object = object->next_in_bucket.load(std::memory_order_acquire);
        if (object == nullptr) __builtin_unreachable(); // or each caller would test it
        return *object;
    }

    [[nodiscard]] Object *confirm_miss(Handle handle) const;
    void grow();

    // Followed in memory by the heads of its chains.
    struct Table {
        Table *outgrown; // a reader may still be in it
    };

    std::atomic<Link *> heads_{&empty_chain};
    std::atomic<std::size_t> mask_{0};
    Table *table_ = nullptr;
    SeqLock<std::uint32_t> version_; // held while a reader could be led off its chain
    std::size_t size_ = 0;
};

} // namespace exeunt::objects
