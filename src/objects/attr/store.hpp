// Caching (MPI-4.1, 7.7) for every kind of object. No lock is held while a callback runs, so a
// callback may edit the store, and may throw. Each value's delete callback succeeds at most once.
// An int result is zero, or the error code of a callback.
#pragma once

#include "objects/attr/table.hpp"

#include <optional>

namespace exeunt::attr {

class Store {
public:
    // The fast path of C's get. It may miss a value that another thread is editing.
    bool try_get(int key, void *&pointer) const {
        return table_.read(key, pointer) == Table::Read::found;
    }
    bool get(int key, void *&pointer) const;
    std::optional<Value> get_value(int key);

    // The fast path of C's set: true if it replaced a value that has no delete callback.
    // A caller that is `alone` knows that no other thread may be in MPI.
    bool try_replace(int key, void *pointer, bool alone = false) {
        std::optional<Table::Edit> edit;
        if (!alone) edit.emplace(table_);
        return table_.replace_plain(key, pointer);
    }

    // The caller holds a reference to the keyval. If a callback fails, the old value stays.
    int set(Handle owner, Keyval &keyval, const Value &value);
    int erase(Handle owner, Keyval &keyval);

    // Oldest first, up to the first failure.
    int copy_to(Handle owner, Store &copy);

    enum class OnFailure : std::uint8_t {
        stop,  // the attribute stays
        go_on, // it is dropped, and the first error is returned
    };
    // Newest first, along with whatever the callbacks set.
    int erase_all(Handle owner, OnFailure on_failure);

    // Without callbacks.
    void discard_all();

    // After the last attribute has gone, when no other thread can be reading.
    void free_storage() { table_.free_storage(); }

    [[nodiscard]] bool empty() const { return table_.empty(); }

private:
    struct PendingDelete {
        Keyval *keyval = nullptr; // with a reference
        std::uint32_t serial = 0;
        Value value;
    };

    PendingDelete begin_delete(Table::Index index);
    int run_delete_callback(Handle owner, const PendingDelete &pending, OnFailure on_failure);
    void put(Keyval &keyval, const Value &value);
    void remove(Table::Index index);
    bool erased_without_callbacks();

    Table table_;
};

} // namespace exeunt::attr
