#include "lifecycle/finalize/cleanup.hpp"

#include "objects/epochs.hpp"
#include "objects/registry.hpp"
#include "util/scope.hpp"
#include "watch/track/tracker.hpp"

#include <algorithm>
#include <unordered_map>

namespace exeunt::lifecycle {
namespace {

using objects::Life;
using objects::Object;
using objects::Reference;
using objects::registry;

// A callback may give an attribute to an object whose turn has passed. Each such step takes
// another round, and callbacks that do it for ever must not keep finalize from ending.
constexpr int most_rounds = 1000;

// An offer is an object's id, with this bit for Agreed::needs_fence.
constexpr std::uint64_t fence_bit = 1;

std::uint64_t offer_of(const Object &object) {
    const auto &epochs = object.comm_state->epochs;
    const bool unfenced = epochs != nullptr && epochs->has_unfenced_operations();
    return (object.comm_state->id & ~fence_bit) | (unfenced ? fence_bit : 0);
}

std::pair<int, std::uint64_t> turn_of(const Object *object) {
    const int stage = object->kind == Kind::file ? 0 : object->kind == Kind::window ? 1 : 2;
    return {stage, object->comm_state->id};
}

// Releases that were taken from a queue. Those that are not freed go back to it, even on an
// exception.
class Taken {
public:
    explicit Taken(ReleaseQueue &queue) : queue_(queue), releases_(queue.take()) {}
    ~Taken() {
        for (const Release &release : releases_)
            if (release.object.get() != nullptr || release.reclaim != nullptr) queue_.push(release);
    }
    Taken(const Taken &) = delete;
    Taken &operator=(const Taken &) = delete;

    std::vector<Release> &all() { return releases_; }

private:
    ReleaseQueue &queue_;
    std::vector<Release> releases_;
};

void reclaim(watch::Slot &slot, Release &release) {
    if (release.reclaim == nullptr) return;
    const watch::InUserCode user(slot);
    std::exchange(release.reclaim, nullptr)(release.data);
}

int free_released(watch::Slot &slot, EngineOps &ops, const Agreed &agreed, Site site) {
    Object *object = agreed.object.get();
    const int error = object == nullptr ? 0 : run_delete_callbacks(slot, *object);
    free_and_retire(ops, agreed, Life::freed, site);
    return error;
}

} // namespace

int run_delete_callbacks(watch::Slot &slot, Object &object) {
    if (object.attributes.empty()) return 0;
    // The callbacks get the handle, and may use it, even if the program has released it.
    const Reference reference(object);
    Life released = Life::released;
    const bool revived = object.life.compare_exchange_strong(released, Life::live);
    const ScopeExit restore([&] {
        if (!revived || reference.get() == nullptr) return;
        object.life = Life::released;
    });
    const watch::InUserCode user(slot);
    return object.attributes.erase_all(object.handle, attr::Store::OnFailure::go_on);
}

int run_leftover_callbacks(watch::Slot &slot, bool world_windows, bool datatypes) {
    int error = 0;
    bool any = true;
    const auto run_all = [&](Kind kind, objects::InstanceId instance) {
        std::vector<Reference> bearers;
        registry.visit_living(kind, [&](Object &object) {
            if (object.instance == instance && !object.attributes.empty())
                bearers.emplace_back(object);
        });
        any = any || !bearers.empty();
        for (const Reference &bearer : bearers)
            if (Object *object = bearer.get())
                note_error(error, run_delete_callbacks(slot, *object));
    };
    for (int round = 0; round < most_rounds && std::exchange(any, false); round++) {
        if (world_windows) run_all(Kind::window, objects::world_instance);
        if (datatypes) run_all(Kind::datatype, objects::no_instance);
    }
    return error;
}

bool can_be_freed(const Object &object) {
    const objects::CommState &comm_state = *object.comm_state;
    return !comm_state.foreign && (comm_state.epochs == nullptr || !comm_state.epochs->any_open());
}

std::vector<Agreed> agree(Members &members, const std::vector<Object *> &offered) {
    std::vector<std::uint64_t> mine(offered.size());
    std::ranges::transform(offered, mine.begin(), [](Object *object) { return offer_of(*object); });
    std::vector<std::uint64_t> all = members.concatenate(mine);
    std::ranges::sort(all);

    std::vector<Object *> in_turn = offered;
    std::ranges::sort(in_turn, {}, turn_of);
    std::vector<Agreed> agreed;
    for (Object *object : in_turn) {
        const auto first = std::ranges::lower_bound(all, object->comm_state->id & ~fence_bit);
        const auto end = std::ranges::upper_bound(all, object->comm_state->id | fence_bit);
        if (end - first == object->comm_state->size)
            agreed.push_back({Reference(*object), (end[-1] & fence_bit) != 0});
    }
    return agreed;
}

void free_and_retire(EngineOps &ops, const Agreed &agreed, Life life, Site site) {
    Object *object = agreed.object.get();
    if (object == nullptr) return;
    if (agreed.needs_fence) ops.fence(*object);
    while (life == Life::finalized && registry.drop_spare_reference(*object)) ops.free(*object);
    // Without a CommState it is retired first: another thread may be handed the same handle at
    // once. With one it stays listed for the watch while the free blocks.
    const bool has_comm_state = object->comm_state != nullptr;
    if (!has_comm_state) registry.retire(*object, life, site);
    ops.free(*object);
    if (has_comm_state && agreed.object.get() != nullptr) registry.retire(*object, life, site);
}

bool is_in_reduction(const Object &type) {
    bool found = false;
    if (type.given_to_operator)
        watch::tracker.requests.visit(
            [&](const watch::Request &one) { found |= one.about == &type; });
    return found;
}

int collect_datatypes(watch::Slot &slot, EngineOps &ops) {
    int error = 0;
    Taken taken(released_datatypes);
    for (; !taken.all().empty(); taken.all().pop_back()) {
        const Release &release = taken.all().back();
        Object *type = release.object.get();
        if (type != nullptr && is_in_reduction(*type))
            released_datatypes.push(release);
        else if (type != nullptr && registry.drop_spare_reference(*type))
            ops.free(*type);
        else
            note_error(error, free_released(slot, ops, {release.object}, release.site));
    }
    return error;
}

int collect(watch::Slot &slot, EngineOps &ops, Members &members) {
    int error = released_datatypes.empty() ? 0 : collect_datatypes(slot, ops);
    Taken taken(released_collectively);
    std::vector<Object *> offered;
    std::unordered_map<const Object *, Release *> release_of;
    for (Release &release : taken.all()) {
        Object *object = release.object.get();
        if (object == nullptr || !can_be_freed(*object)) continue;
        if (release_of.emplace(object, &release).second) offered.push_back(object);
    }
    std::uint64_t offers = offered.size();
    members.sum({&offers, 1});
    if (offers == 0) return error;

    for (const Agreed &agreed : agree(members, offered)) {
        if (agreed.object.get() == nullptr) continue;
        Release &release = *release_of.at(agreed.object.get());
        note_error(error, free_released(slot, ops, agreed, release.site));
        reclaim(slot, release);
    }
    return error;
}

void reclaim_memory(watch::Slot &slot, bool all) {
    if (all) {
        released_datatypes.take_and_close();
        for (Release &release : released_collectively.take_and_close()) reclaim(slot, release);
        return;
    }
    Taken taken(released_collectively);
    for (Release &release : taken.all())
        if (release.object.get() == nullptr) reclaim(slot, release);
}

} // namespace exeunt::lifecycle
