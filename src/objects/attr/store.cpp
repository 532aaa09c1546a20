#include "objects/attr/store.hpp"

#include "util/scope.hpp"

#include <cstring>

namespace exeunt::attr {
namespace {

using Index = Table::Index;
using Entry = Table::Entry;

// A callback that sets a value each time that it deletes one would never let us finish. After
// this many more callbacks than there were values, the rest go without theirs.
constexpr std::size_t most_extra_callbacks = 100'000;

// C sees a Fortran value as a pointer to it, so it needs an address that lasts.
void *box(const Value &value) {
    if (value.flavor == Flavor::pointer) return value.pointer;
    auto *cell = new std::intptr_t(value.number);
    const auto integer = static_cast<int>(value.number);
    if (value.flavor == Flavor::integer) std::memcpy(cell, &integer, sizeof integer);
    return cell;
}

void free_box(const Entry &entry) {
    if (entry.flags.flavor != Flavor::pointer)
        delete static_cast<std::intptr_t *>(entry.pointer.get());
}

Value value_of(const Entry &entry) {
    Value value = Value::from_c(entry.pointer);
    value.flavor = entry.flags.flavor;
    if (entry.flags.flavor == Flavor::address_kind) {
        value.number = *static_cast<std::intptr_t *>(value.pointer);
    } else if (entry.flags.flavor == Flavor::integer) {
        int integer = 0;
        std::memcpy(&integer, value.pointer, sizeof integer);
        value.number = integer;
    }
    return value;
}

Table::EntryFlags flags_of(const Keyval &keyval, const Value &value) {
    const bool trivial_delete =
        value.flavor == Flavor::pointer && keyval.callbacks.erase == nullptr;
    return {value.flavor, trivial_delete,
            trivial_delete && keyval.callbacks.copy == nullptr && keyval.callbacks.copies_as_is};
}

bool needs_callback(const Entry &entry) {
    return keyvals.at(entry.key).callbacks.erase != nullptr && !entry.flags.dying;
}

} // namespace

bool Store::get(int key, void *&pointer) const {
    for (;; sched_yield()) {
        const Table::Read result = table_.read(key, pointer);
        if (result != Table::Read::overlapped) return result == Table::Read::found;
    }
}

std::optional<Value> Store::get_value(int key) {
    const Table::Edit edit(table_); // keeps a box from being freed while it is read
    const Index index = table_.find(key);
    if (index == Table::none) return std::nullopt;
    return value_of(table_.at(index));
}

inline void Store::put(Keyval &keyval, const Value &value) {
    table_.insert(keyval.number, box(value), flags_of(keyval, value));
    Keyvals::retain(keyval);
}

inline void Store::remove(Index index) {
    Keyval &keyval = keyvals.at(table_.at(index).key);
    free_box(table_.at(index));
    table_.remove(index);
    keyvals.unref(keyval);
}

inline Store::PendingDelete Store::begin_delete(Index index) {
    Entry &entry = table_.at(index);
    Keyval &keyval = keyvals.at(entry.key);
    Keyvals::retain(keyval);
    entry.flags.dying = true;
    return {&keyval, entry.serial, value_of(entry)};
}

inline int Store::run_delete_callback(Handle owner, const PendingDelete &pending,
                                      OnFailure on_failure) {
    Keyval &keyval = *pending.keyval;
    bool goes = on_failure == OnFailure::go_on;
    const ScopeExit settle([&] {
        const Table::Edit edit(table_);
        const Index index = table_.find(keyval.number);
        if (index != Table::none && table_.at(index).serial == pending.serial) {
            table_.at(index).flags.dying = false;
            if (goes) remove(index);
        }
        keyvals.unref(keyval);
    });
    const int error = keyval.erase_home.is_loaded(keyval.made)
                          ? keyval.callbacks.erase(keyval, owner, pending.value)
                          : 0;
    goes = goes || error == 0;
    return error;
}

int Store::set(Handle owner, Keyval &keyval, const Value &value) {
    for (std::size_t callbacks = 0;; callbacks++) {
        PendingDelete pending;
        {
            const Table::Edit edit(table_);
            const Index index = table_.find(keyval.number);
            if (index == Table::none) return put(keyval, value), 0;
            if (!needs_callback(table_.at(index)) || callbacks > most_extra_callbacks) {
                void *boxed = box(value);
                free_box(table_.at(index));
                return table_.replace(index, boxed, flags_of(keyval, value)), 0;
            }
            pending = begin_delete(index);
        }
        if (const int error = run_delete_callback(owner, pending, OnFailure::stop)) return error;
    }
}

int Store::erase(Handle owner, Keyval &keyval) {
    PendingDelete pending;
    {
        const Table::Edit edit(table_);
        const Index index = table_.find(keyval.number);
        if (index == Table::none) return 0;
        if (!needs_callback(table_.at(index))) return remove(index), 0;
        pending = begin_delete(index);
    }
    return run_delete_callback(owner, pending, OnFailure::stop);
}

bool Store::erased_without_callbacks() {
    const Table::Edit edit(table_);
    if (!table_.all_of([](const Entry &entry) { return entry.flags.trivial_delete; })) return false;
    table_.for_each([](const Entry &entry) { keyvals.unref(keyvals.at(entry.key)); });
    table_.clear();
    return true;
}

[[gnu::flatten]] int Store::erase_all(Handle owner, OnFailure on_failure) {
    if (erased_without_callbacks()) return 0;
    int first_error = 0;
    for (std::size_t left = table_.size() + most_extra_callbacks; left > 0; left--) {
        PendingDelete pending;
        {
            const Table::Edit edit(table_);
            while (!empty() && !needs_callback(table_.at(table_.newest()))) remove(table_.newest());
            if (empty()) return first_error;
            pending = begin_delete(table_.newest());
        }
        const int error = run_delete_callback(owner, pending, on_failure);
        if (error != 0 && on_failure == OnFailure::stop) return error;
        if (first_error == 0) first_error = error;
    }
    discard_all();
    return first_error;
}

[[gnu::noinline]] void Store::discard_all() {
    const Table::Edit edit(table_);
    while (!empty()) remove(table_.newest());
}

[[gnu::flatten]] int Store::copy_to(Handle owner, Store &copy) {
    // Values up to the first callback are copied in one edit. The rest are listed first and
    // looked up one at a time, because a callback may delete or set any of them.
    std::vector<int> later;
    {
        const Table::Edit edit(table_);
        if (empty()) return 0;
        if (!copy.table_.has_storage() &&
            table_.all_of([](const Entry &entry) { return entry.flags.trivial_copy; })) {
            table_.for_each([](const Entry &entry) { Keyvals::retain(keyvals.at(entry.key)); });
            return table_.clone_into(copy.table_), 0;
        }
        copy.table_.reserve(table_.size());
        Index index = table_.oldest();
        for (; index != Table::none; index = table_.at(index).newer) {
            Keyval &keyval = keyvals.at(table_.at(index).key);
            if (keyval.callbacks.copy != nullptr) break;
            if (keyval.callbacks.copies_as_is) copy.put(keyval, value_of(table_.at(index)));
        }
        if (index != Table::none) later.reserve(table_.size());
        for (; index != Table::none; index = table_.at(index).newer)
            later.push_back(table_.at(index).key);
    }
    for (const int key : later) {
        Value from;
        Keyval &keyval = keyvals.at(key);
        {
            const Table::Edit edit(table_);
            const Index index = table_.find(key);
            if (index == Table::none) continue;
            from = value_of(table_.at(index));
            Keyvals::retain(keyval);
        }
        const ScopeExit release([&] { keyvals.unref(keyval); });
        Value to = from;
        bool keep = keyval.callbacks.copies_as_is;
        if (keyval.callbacks.copy != nullptr && keyval.copy_home.is_loaded(keyval.made))
            if (const int error = keyval.callbacks.copy(keyval, owner, from, to, keep))
                return error;
        if (keep) copy.put(keyval, to);
    }
    return 0;
}

} // namespace exeunt::attr
