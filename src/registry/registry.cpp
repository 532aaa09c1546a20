#include "registry/registry.hpp"

#include <algorithm>

namespace exeunt::registry {
namespace {

// Keeps the numbers that users see for the objects that they made.
constexpr std::uint64_t first_predefined_number = std::uint64_t{1} << 63;

void weigh(const Object &object, Balance &balance) {
    if (object.team == nullptr || object.model != world_model || object.team->has_session_member)
        return;
    balance.sum += object.team->share_of_balance();
    balance.trusted = balance.trusted && object.team->trusted;
}

} // namespace

inline void Registry::bring_to_life(Shelf &home, Object &object, std::uint64_t number) {
    object.predefined = number >= first_predefined_number;
    object.has_own_errhandler = false;
    object.had_attributes = false;
    object.frees_at_once = false;
    object.listed_blocks = 1;
    object.given_to_operator = false;
    object.op_code = user_op_code;
    object.size = -1;
    object.number = number;
    object.references = 1;
    object.made = {};
    object.freed.set({});
    object.life.store(Life::live, std::memory_order_release);

    object.older = home.newest;
    object.newer = nullptr;
    if (home.newest != nullptr) home.newest->newer = &object;
    home.newest = &object;
    home.count = home.count + 1;
}

[[gnu::noinline]] Object &Registry::enter(Kind kind, Handle handle, std::uint64_t number,
                                          std::unique_ptr<Team> team) {
    Shelf &home = shelf(kind);
    if (home.vacant == nullptr) home.vacant = new Object();
    Object &object = *home.vacant;
    home.vacant = object.older;
    object.handle = handle;
    object.kind = kind;
    object.team = std::move(team);
    bring_to_life(home, object, number);
    home.index.insert(object);
    return object;
}

[[gnu::noinline]] void Registry::recycle(Object &object) {
    Shelf &home = shelf(object.kind);
    if (object.indexed) home.index.remove(object);
    object.team.reset();
    object.name.reset();
    object.older = std::exchange(home.vacant, &object);
}

// The engine has used its handle again. If the record is still alive, another thread has freed
// the object in the engine and is about to retire it.
[[gnu::noinline]] void Registry::displace(Object &object) {
    shelf(object.kind).index.remove(object);
    if (object.life.load(std::memory_order_relaxed) == Life::finalized) recycle(object);
}

[[gnu::flatten]] Object &Registry::add(Kind kind, Handle handle, Site site, Model model,
                                       std::unique_ptr<Team> team) {
    const std::lock_guard guard(lock_);
    Shelf &home = shelf(kind);
    Object *object = home.index.try_find(handle);
    if (object != nullptr && team == nullptr && object->is_live()) {
        if (!object->predefined) object->references = object->references + 1;
        return *object;
    }
    // Without a team, a freed record could be found only by the handle that is now another's.
    if (object != nullptr && team == nullptr &&
        object->life.load(std::memory_order_relaxed) == Life::freed) [[likely]] {
        home.history[object->place_in_history] = nullptr;
        if (object->name != nullptr) [[unlikely]]
            object->name.reset();
        bring_to_life(home, *object, ++home.born);
    } else {
        if (object != nullptr) displace(*object);
        object = &enter(kind, handle, ++home.born, std::move(team));
    }
    object->made = site;
    object->model = model;
    return *object;
}

Object &Registry::add_predefined(Kind kind, Handle handle, std::string_view name, Model model,
                                 std::unique_ptr<Team> team) {
    const std::lock_guard guard(lock_);
    Shelf &home = shelf(kind);
    if (Object *known = home.index.try_find(handle)) {
        if (known->is_live()) return *known; // a synonym
        displace(*known);
    }
    Object &object =
        enter(kind, handle, first_predefined_number + home.predefined++, std::move(team));
    object.model = model;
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

inline void Registry::retire_locked(Shelf &home, Object &object, Life life, Site site) {
    if (object.life.load(std::memory_order_relaxed) > Life::released) return;
    if (life == Life::freed && object.references > 1) [[unlikely]] {
        object.references = object.references - 1;
        return;
    }
    (object.newer == nullptr ? home.newest : object.newer->older) = object.older;
    if (object.older != nullptr) object.older->newer = object.newer;
    home.count = home.count - 1;
    if (object.freed.call == nullptr) object.freed.set(site);
    object.life.store(life, std::memory_order_release);
    object.end_shortcuts();
    weigh(object, retired_balance_);

    if (!object.attributes.empty()) object.attributes.discard_all();
    // Finalize takes objects from under threads that may be reading their attributes.
    if (life != Life::finalized || !concurrent) object.attributes.free_storage();

    // What finalize released is all remembered: any of it may yet be freed late.
    if (life == Life::finalized) return;
    object.place_in_history = home.retired++ % history_length;
    Object *forgotten = std::exchange(home.history[object.place_in_history], &object);
    if (forgotten != nullptr) recycle(*forgotten);
}

void Registry::retire(Object &object, Life life, Site site) {
    const std::lock_guard guard(lock_);
    retire_locked(shelf(object.kind), object, life, site);
}

[[gnu::flatten]] std::optional<Handle> Registry::retire_and_hold(Object &object, Site site) {
    const std::lock_guard guard(lock_);
    Shelf &home = shelf(object.kind);
    retire_locked(home, object, Life::freed, site);
    if (object.is_live()) [[unlikely]]
        return object.handle;
    return hold_locked(home, object.handle);
}

std::optional<Handle> Registry::hold(Kind kind, Handle handle) {
    const std::lock_guard guard(lock_);
    return hold_locked(shelf(kind), handle);
}

inline std::optional<Handle> Registry::hold_locked(Shelf &home, Handle handle) {
    const Handle oldest = std::exchange(home.held[home.held_so_far % hold_length], handle);
    return home.held_so_far++ < hold_length ? std::nullopt : std::optional(oldest);
}

std::vector<Handle> Registry::stop_holding(Kind kind) {
    const std::lock_guard guard(lock_);
    Shelf &home = shelf(kind);
    const auto count = std::min<std::uint64_t>(std::exchange(home.held_so_far, 0), hold_length);
    return {home.held.begin(), home.held.begin() + count};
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
    return {object.kind, object.life, object.handle,     object.model,
            label,       object.made, object.freed.get()};
}

Balance Registry::balance() {
    const std::lock_guard guard(lock_);
    Balance total = retired_balance_;
    for (const Kind kind : {Kind::comm, Kind::window, Kind::file})
        for (const Object *object = shelf(kind).newest; object != nullptr; object = object->older)
            weigh(*object, total);
    return total;
}

} // namespace exeunt::registry
