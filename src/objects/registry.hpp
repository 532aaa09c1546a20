// The records of all objects: the live ones in order of creation, and the last few to be freed.
#pragma once

#include "objects/handle_index.hpp"

#include <mutex>

namespace exeunt::objects {

// A copy of what a message may say about an object.
struct Facts {
    Kind kind = Kind::comm;
    Life life = Life::live;
    Handle handle = 0;
    InstanceId instance = no_instance;
    std::string label; // window 3 "halo"
    Site made;
    Site freed;
};

// Shows that collectives differed, even after their object's record has been reused.
struct CollectiveChecksum {
    std::uint64_t sum = 0;    // over the job: zero if all members agreed on all objects
    bool any_limited = false; // an object has a limit on proof, so its members may disagree
};

class Registry {
public:
    static constexpr std::size_t history_length = 128; // for each kind
    static constexpr std::size_t quarantine_length = 16;
    static constexpr Handle nothing_to_free = ~Handle{0};

    // Takes no lock. The record may be that of a freed object.
    [[nodiscard]] Object *find(Kind kind, Handle handle) const {
        return table_of(kind).index.find(handle);
    }
    [[nodiscard]] Object *try_find(Kind kind, Handle handle) const {
        return table_of(kind).index.try_find(handle);
    }
    [[nodiscard]] Object *try_find_live(Kind kind, Handle handle) const {
        return table_of(kind).index.try_find_live(handle);
    }

    // If an object without a CommState is alive under this handle, it gains a reference instead.
    Object &add(Kind kind, Handle handle, Site site, InstanceId instance,
                std::unique_ptr<CommState> comm_state = {});
    Object &add_predefined(Kind kind, Handle handle, std::string_view name, InstanceId instance,
                           std::unique_ptr<CommState> comm_state = {});
    void rename(Object &object, std::string_view name);

    // False for the last reference, which stays.
    bool drop_spare_reference(Object &object);

    // Moves a living object to the history. Its attributes go without their callbacks. If it is
    // freed just as another thread was handed the same handle, it only loses a reference.
    void retire(Object &object, Life life, Site site);

    // Retires an object whose handle the engine should not reuse yet. Returns a handle for the
    // caller to free: its own if it lives on, or the one held longest once there are too many,
    // or else `nothing_to_free`.
    Handle retire_to_quarantine(Object &object, Site site);
    // For an object that has no record.
    Handle hold(Kind kind, Handle handle);
    std::vector<Handle> drain_quarantine(Kind kind);

    // Those not yet retired.
    [[nodiscard]] std::size_t count(Kind kind) const { return table_of(kind).count; }
    std::vector<Reference> newest_first(Kind kind);

    // Under the lock, so `visit` may not call the registry, the engine or the user.
    template <class Visit>
    void visit_living(Kind kind, Visit visit) {
        const std::lock_guard guard(lock_);
        for (Object *object = table_of(kind).newest; object != nullptr; object = object->older)
            visit(*object);
    }
    template <class Visit>
    void visit_comm_states(Visit visit) {
        const std::lock_guard guard(lock_);
        for (const Kind kind : {Kind::comm, Kind::window, Kind::file}) {
            for (Object *object = table_of(kind).newest; object != nullptr; object = object->older)
                visit(*object);
            for (Object *object : table_of(kind).history)
                if (object != nullptr) visit(*object);
        }
    }

    Facts facts(const Object &object);
    static Facts facts_while_visiting(const Object &object);

    // Of the world model.
    CollectiveChecksum checksum();

private:
    struct KindTable {
        HandleIndex index;
        Object *newest = nullptr;
        Object *vacant = nullptr;
        Relaxed<std::size_t> count;
        std::uint64_t born = 0;
        std::uint64_t predefined = 0;
        std::uint64_t retired = 0;
        std::uint64_t quarantined = 0;
        std::array<Object *, history_length> history{};
        std::array<Handle, quarantine_length> quarantine{};
    };

    KindTable &table_of(Kind kind) { return tables_[static_cast<std::size_t>(kind)]; }
    [[nodiscard]] const KindTable &table_of(Kind kind) const {
        return tables_[static_cast<std::size_t>(kind)];
    }
    static void bring_to_life(KindTable &table, Object &object, std::uint64_t number);
    Object &enter(Kind kind, Handle handle, std::uint64_t number,
                  std::unique_ptr<CommState> comm_state);
    static Handle hold_locked(KindTable &table, Handle handle);
    void displace(Object &object);
    void recycle(Object &object);
    void retire_locked(KindTable &table, Object &object, Life life, Site site);

    std::array<KindTable, kind_count> tables_{};
    SpinLock lock_;
    CollectiveChecksum retired_checksum_;
};

inline constinit Registry registry;

} // namespace exeunt::objects
