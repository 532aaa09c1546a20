// One object's attributes: a chained hash table by keyval that also keeps the order of setting.
// Readers take no lock. They retry if an edit overlapped, and outgrown storage stays readable.
#pragma once

#include "objects/attr/keyvals.hpp"
#include "util/seq_lock.hpp"

namespace exeunt::attr {

class Table {
public:
    using Index = std::uint32_t;
    static constexpr Index none = 0;

    // What a value needs when it is copied or deleted.
    struct alignas(4) EntryFlags {
        Flavor flavor = Flavor::pointer;
        bool trivial_delete = false; // a pointer with no delete callback
        bool trivial_copy = false;   // and MPI_COMM_DUP_FN or its like
        bool dying = false;          // its delete callback is running
    };

    struct Entry {
        Relaxed<int> key;
        Relaxed<Index> next_in_bucket;
        Relaxed<void *> pointer;
        Index older = none;
        Index newer = none;
        std::uint32_t serial = 0; // tells this setting from a later one of the same key
        EntryFlags flags;
    };

    // Exclusive. Everything below but `read` and `empty` needs one.
    class Edit {
    public:
        explicit Edit(Table &table) : table_(table), writing_(table.begin_edit()) {}
        ~Edit() { table_.version_.end_write(writing_); }
        Edit(const Edit &) = delete;
        Edit &operator=(const Edit &) = delete;

    private:
        Table &table_;
        std::uint32_t writing_;
    };

    enum class Read : std::uint8_t { found, absent, overlapped };

    Read read(int key, void *&pointer) const {
        const std::uint32_t version = version_.begin_read();
        const Block *block = block_.load(std::memory_order_acquire);
        Index index = block == nullptr ? none : block->bucket(key).get();
        while (index != none) {
            const Entry &entry = block->entry(index);
            if (entry.key == key) [[likely]] {
                pointer = entry.pointer;
                return version_.validate(version) ? Read::found : Read::overlapped;
            }
            index = entry.next_in_bucket;
            if (!version_.validate(version)) break; // a chain can loop while it is edited
        }
        return version_.validate(version) ? Read::absent : Read::overlapped;
    }

    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] Index size() const { return size_; }
    [[nodiscard]] Index oldest() const { return empty() ? none : at(none).newer; }
    [[nodiscard]] Index newest() const { return empty() ? none : at(none).older; }
    [[nodiscard]] Entry &at(Index index) const { return block()->entry(index); }

    [[nodiscard]] Index find(int key) const {
        Index index = empty() ? none : block()->bucket(key).get();
        while (index != none && at(index).key != key) index = at(index).next_in_bucket;
        return index;
    }

    // As the newest. The key must be absent.
    void insert(int key, void *pointer, EntryFlags flags) {
        if (block() == nullptr || size_ == block()->mask) reserve(size_ + 1);
        Block &storage = *block();
        Index index = storage.vacant;
        if (index == none)
            index = ++storage.used;
        else
            storage.vacant = storage.entry(index).older;
        Entry &entry = storage.entry(index);
        entry.key = key;
        entry.next_in_bucket = storage.bucket(key);
        storage.bucket(key) = index;
        size_ = size_ + 1;
        fill_as_newest(storage, index, pointer, flags);
    }

    void replace(Index index, void *pointer, EntryFlags flags) {
        Block &storage = *block();
        unlink(storage, index);
        fill_as_newest(storage, index, pointer, flags);
    }

    // False unless the key has a value with no delete callback.
    bool replace_plain(int key, void *pointer) {
        Block *storage = block();
        if (storage == nullptr) [[unlikely]]
            return false;
        for (Index index = storage->bucket(key); index != none;) {
            Entry &entry = storage->entry(index);
            if (entry.key == key) [[likely]] {
                const EntryFlags flags = entry.flags;
                if (!flags.trivial_delete) [[unlikely]]
                    return false;
                unlink(*storage, index);
                fill_as_newest(*storage, index, pointer, flags);
                return true;
            }
            index = entry.next_in_bucket;
        }
        return false;
    }

    void remove(Index index) {
        Block &storage = *block();
        Entry &entry = storage.entry(index);
        Relaxed<Index> *link = &storage.bucket(entry.key);
        while (*link != index) link = &storage.entry(*link).next_in_bucket;
        *link = entry.next_in_bucket;
        unlink(storage, index);
        entry.key = 0;
        entry.older = storage.vacant;
        storage.vacant = index;
        size_ = size_ - 1;
    }

    void reserve(Index count);

    // Visits in storage order, which is faster than the order of setting.
    template <class Test>
    [[nodiscard]] bool all_of(Test test) const {
        if (empty()) return true;
        const Block &storage = *block();
        const Entry *const end = &storage.entry(storage.used) + 1;
        for (const Entry *entry = &storage.entry(1); entry != end; entry++)
            if (entry->key != 0 && !test(*entry)) return false;
        return true;
    }
    template <class Visit>
    void for_each(Visit visit) const {
        static_cast<void>(all_of([&](const Entry &entry) { return visit(entry), true; }));
    }
    void clear();

    // Into a table that has no storage, and that no other thread knows yet.
    void clone_into(Table &copy) const;
    [[nodiscard]] bool has_storage() const { return block() != nullptr; }

    // For an empty table that no other thread can be reading. Needs no Edit.
    void free_storage() {
        if (block() != nullptr) free_blocks();
    }

private:
    // Followed in memory by mask + 1 entries, then as many buckets. Entry 0 heads the order.
    struct alignas(Entry) Block {
        Index mask = 0;
        Index used = 0;
        Index vacant = none;
        std::uint32_t serial = 0;
        Block *outgrown = nullptr;
        Relaxed<Index> *buckets = nullptr;

        [[nodiscard]] Entry &entry(Index index) const {
            return reinterpret_cast<Entry *>(const_cast<Block *>(this) + 1)[index];
        }
        // Keyvals are numbered densely, so their low bits are a good hash.
        [[nodiscard]] Relaxed<Index> &bucket(int key) const {
            return buckets[static_cast<Index>(key) & mask];
        }
    };

    [[nodiscard]] Block *block() const { return block_.load(std::memory_order_relaxed); }

    std::uint32_t begin_edit() {
        if (concurrent) [[unlikely]]
            return version_.begin_exclusive_write();
        return version_.count() + 1; // no reader can overlap, so the store is saved
    }
    static Block *allocate(Index places);
    void free_blocks();

    static void unlink(Block &storage, Index index) {
        const Entry &entry = storage.entry(index);
        storage.entry(entry.older).newer = entry.newer;
        storage.entry(entry.newer).older = entry.older;
    }

    static void fill_as_newest(Block &storage, Index index, void *pointer, EntryFlags flags) {
        Entry &entry = storage.entry(index);
        Entry &head = storage.entry(none);
        entry.pointer = pointer;
        entry.flags = flags;
        entry.serial = ++storage.serial;
        entry.older = head.older;
        entry.newer = none;
        storage.entry(head.older).newer = index;
        head.older = index;
    }

    std::atomic<Block *> block_{nullptr};
    SeqLock<std::uint32_t> version_;
    Relaxed<Index> size_;
};

} // namespace exeunt::attr
