#include "objects/registry.hpp"

#include <algorithm>

namespace exeunt::objects {
namespace {

// Keeps the numbers that users see for the objects that they made.
constexpr std::uint64_t first_predefined_number = std::uint64_t{1} << 63;

void add_to_checksum(const Object &object, CollectiveChecksum &checksum) {
    if (object.comm_state == nullptr || object.instance != world_instance ||
        object.comm_state->has_session_member)
        return;
    checksum.sum += object.comm_state->checksum_share();
    checksum.any_limited = checksum.any_limited || object.comm_state->log.limit.is_set();
}

} // namespace

inline void Registry::bring_to_life(KindTable &table, Object &object, std::uint64_t number) {
    object.predefined = number >= first_predefined_number;
    object.has_own_errhandler = false;
    object.is_uncommitted = false;
    object.had_attributes = false;
    object.frees_at_once = false;
    object.listed_blocks = 1;
    object.given_to_operator = false;
    object.op_code = user_op_code;
    object.size = Object::unknown_size;
    object.number = number;
    object.references = 1;
    object.made = {};
    object.freed.set({});
    object.life.store(Life::live, std::memory_order_release);

    object.older = table.newest;
    object.newer = nullptr;
    if (table.newest != nullptr) table.newest->newer = &object;
    table.newest = &object;
    table.count = table.count + 1;
}

[[gnu::noinline]] Object &Registry::enter(Kind kind, Handle handle, std::uint64_t number,
                                          std::unique_ptr<CommState> comm_state) {
    KindTable &table = table_of(kind);
    if (table.vacant == nullptr) table.vacant = new Object();
    Object &object = *table.vacant;
    table.vacant = object.older;
    object.handle = handle;
    object.kind = kind;
    object.comm_state = std::move(comm_state);
    bring_to_life(table, object, number);
    table.index.insert(object);
    return object;
}

[[gnu::noinline]] void Registry::recycle(Object &object) {
    KindTable &table = table_of(object.kind);
    if (object.indexed) table.index.remove(object);
    object.comm_state.reset();
    object.name.reset();
    object.older = std::exchange(table.vacant, &object);
}

// The engine has used its handle again. If the record is still alive, another thread has freed
// the object in the engine and is about to retire it.
[[gnu::noinline]] void Registry::displace(Object &object) {
    table_of(object.kind).index.remove(object);
    if (object.life.load(std::memory_order_relaxed) == Life::finalized) recycle(object);
}

[[gnu::flatten]] Object &Registry::add(Kind kind, Handle handle, Site site, InstanceId instance,
                                       std::unique_ptr<CommState> comm_state) {
    const std::lock_guard guard(lock_);
    KindTable &table = table_of(kind);
    Object *object = table.index.try_find(handle);
    if (object != nullptr && comm_state == nullptr && object->is_live()) {
        if (!object->predefined) object->references = object->references + 1;
        return *object;
    }
    // Without a CommState, a freed record could be found only by the handle that is now another's.
    if (object != nullptr && comm_state == nullptr &&
        object->life.load(std::memory_order_relaxed) == Life::freed) [[likely]] {
        table.history[object->place_in_history] = nullptr;
        if (object->name != nullptr) [[unlikely]]
            object->name.reset();
        bring_to_life(table, *object, ++table.born);
    } else {
        if (object != nullptr) displace(*object);
        object = &enter(kind, handle, ++table.born, std::move(comm_state));
    }
    object->made = site;
    object->instance = instance;
    return *object;
}

Object &Registry::add_predefined(Kind kind, Handle handle, std::string_view name,
                                 InstanceId instance, std::unique_ptr<CommState> comm_state) {
    const std::lock_guard guard(lock_);
    KindTable &table = table_of(kind);
    if (Object *known = table.index.try_find(handle)) {
        if (known->is_live()) return *known; // a synonym
        displace(*known);
    }
    Object &object =
        enter(kind, handle, first_predefined_number + table.predefined++, std::move(comm_state));
    object.instance = instance;
    object.name = std::make_unique<std::string>(name);
    return object;
}

void Registry::rename(Object &object, std::string_view name) {
    if (object.predefined) return; // its standard name says more
    auto copy = std::make_unique<std::string>(name);
    const std::lock_guard guard(lock_);
    object.name.swap(copy);
}

bool Registry::drop_spare_reference(Object &object) {
    const LockIfConcurrent guard(lock_);
    if (object.references <= 1) return false;
    object.references = object.references - 1;
    return true;
}

inline void Registry::retire_locked(KindTable &table, Object &object, Life life, Site site) {
    if (object.life.load(std::memory_order_relaxed) > Life::released) return;
    if (life == Life::freed && object.references > 1) [[unlikely]] {
        object.references = object.references - 1;
        return;
    }
    (object.newer == nullptr ? table.newest : object.newer->older) = object.older;
    if (object.older != nullptr) object.older->newer = object.newer;
    table.count = table.count - 1;
    if (object.freed.call == nullptr) object.freed.set(site);
    object.life.store(life, std::memory_order_release);
    add_to_checksum(object, retired_checksum_);

    if (!object.attributes.empty()) object.attributes.discard_all();
    // Finalize takes objects from under threads that may be reading their attributes.
    if (life != Life::finalized || !concurrent) object.attributes.free_storage();

    // What finalize released is all remembered: any of it may yet be freed late.
    if (life == Life::finalized) return;
    object.place_in_history = table.retired++ % history_length;
    Object *forgotten = std::exchange(table.history[object.place_in_history], &object);
    if (forgotten != nullptr) recycle(*forgotten);
}

void Registry::retire(Object &object, Life life, Site site) {
    const std::lock_guard guard(lock_);
    retire_locked(table_of(object.kind), object, life, site);
}

[[gnu::flatten]] Handle Registry::retire_to_quarantine(Object &object, Site site) {
    const std::lock_guard guard(lock_);
    KindTable &table = table_of(object.kind);
    retire_locked(table, object, Life::freed, site);
    if (object.is_live()) [[unlikely]]
        return object.handle;
    return hold_locked(table, object.handle);
}

Handle Registry::hold(Kind kind, Handle handle) {
    const std::lock_guard guard(lock_);
    return hold_locked(table_of(kind), handle);
}

inline Handle Registry::hold_locked(KindTable &table, Handle handle) {
    const Handle oldest =
        std::exchange(table.quarantine[table.quarantined % quarantine_length], handle);
    return table.quarantined++ < quarantine_length ? nothing_to_free : oldest;
}

std::vector<Handle> Registry::drain_quarantine(Kind kind) {
    const std::lock_guard guard(lock_);
    KindTable &table = table_of(kind);
    const auto count =
        std::min<std::uint64_t>(std::exchange(table.quarantined, 0), quarantine_length);
    return {table.quarantine.begin(), table.quarantine.begin() + count};
}

std::vector<Reference> Registry::newest_first(Kind kind) {
    std::vector<Reference> all;
    all.reserve(count(kind));
    visit_living(kind, [&](Object &object) { all.emplace_back(object); });
    return all;
}

Facts Registry::facts(const Object &object) {
    const std::lock_guard guard(lock_);
    return facts_while_visiting(object);
}

Facts Registry::facts_while_visiting(const Object &object) {
    std::string label;
    if (object.predefined && object.name != nullptr) {
        label = *object.name;
    } else {
        label = std::string(noun(object.kind)) + " " + std::to_string(object.number);
        if (object.name != nullptr && !object.name->empty()) label += " \"" + *object.name + "\"";
    }
    return {object.kind, object.life, object.handle,     object.instance,
            label,       object.made, object.freed.get()};
}

CollectiveChecksum Registry::checksum() {
    const std::lock_guard guard(lock_);
    CollectiveChecksum total = retired_checksum_;
    for (const Kind kind : {Kind::comm, Kind::window, Kind::file})
        for (const Object *object = table_of(kind).newest; object != nullptr;
             object = object->older)
            add_to_checksum(*object, total);
    return total;
}

} // namespace exeunt::objects
