#include "watch/analysis/objects.hpp"

#include "util/hash.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

constexpr std::size_t first_slot_count = 64; // a power of two
constexpr std::uint32_t unlisted = ~std::uint32_t{0};

void enrol(Object &object, const AlikeRanks &run, const ObjectState &state) {
    const ObjectState &leader = *object.leader;
    const RankState &owner = run.common;
    object.listed += run.count;
    // Lists that cannot be those of one object mean that two objects share an id.
    const bool fits = object.last_rank != owner.rank && object.listed <= object.size &&
                      state.size == object.size && state.kind == leader.kind;
    object.last_rank = owner.rank;
    object.limited = object.limited || !fits || owner.is_limited(LimitScope::object, {state.id});
    if (state.entered > object.most_entered) {
        object.leader = &state;
        object.leaders_alike = true;
    } else if (state.entered == object.most_entered && &state != &leader) {
        object.leaders_alike = object.leaders_alike && same_history(leader, state);
    }
    object.any_freed = object.any_freed || state.freed;
    object.full_ledgers += owner.is_limited(LimitScope::unlisted_peers) ? run.count : 0;
    object.least_entered = std::min(object.least_entered, state.entered);
    object.most_entered = std::max(object.most_entered, state.entered);
}

bool same_text(std::string_view one, std::string_view other) {
    return one.size() == other.size() && (one.data() == other.data() || one == other);
}

} // namespace

Objects::Objects(const Snapshot &snapshot) : snapshot_(snapshot), slots_(first_slot_count) {
    // With many objects the table is far larger than the cache, so slots are fetched ahead.
    constexpr std::size_t fetched_ahead = 8;
    const std::span<const AlikeRanks> runs = snapshot.runs();
    first_listing_.reserve(runs.size() + 1);
    listings_.reserve(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (run + fetched_ahead < runs.size()) {
            for (const ObjectState &state : runs[run + fetched_ahead].common.objects) {
                __builtin_prefetch(&slots_[home_of(state.id)]);
            }
        }
        first_listing_.push_back(static_cast<std::uint32_t>(listings_.size()));
        for (const ObjectState &state : runs[run].common.objects) {
            Object *object = state.id != no_object ? &find_or_add(state) : nullptr;
            if (object != nullptr) enrol(*object, runs[run], state);
            listings_.push_back(object != nullptr ? object->index : unlisted);
        }
    }
    first_listing_.push_back(static_cast<std::uint32_t>(listings_.size()));

    members_ = Buckets<Members>(objects_.size(), [&](auto add) {
        for (std::size_t run = 0; run < runs.size(); ++run) {
            const auto &[common, count] = runs[run];
            const ObjectState *state = common.objects.data();
            for (const std::uint32_t index : listings_of(run)) {
                if (index != unlisted) add(index, Members{common.rank, count, state});
                ++state;
            }
        }
    });
}

std::span<const std::uint32_t> Objects::listings_of(std::size_t run) const {
    return {listings_.data() + first_listing_[run], listings_.data() + first_listing_[run + 1]};
}

std::size_t Objects::home_of(ObjectId id) const {
    return mix(0, id) & (slots_.size() - 1);
}

std::size_t Objects::slot_of(ObjectId id) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = home_of(id);
    while (slots_[slot].id != id && slots_[slot].id != no_object) slot = (slot + 1) & mask;
    return slot;
}

Object &Objects::find_or_add(const ObjectState &state) {
    if (objects_.size() * 2 > slots_.size()) {
        std::vector<Slot> old(slots_.size() * 4);
        old.swap(slots_);
        for (const Slot &slot : old) {
            if (slot.id != no_object) slots_[slot_of(slot.id)] = slot;
        }
    }
    Slot &slot = slots_[slot_of(state.id)];
    if (slot.id == no_object) {
        slot = {state.id, static_cast<std::uint32_t>(objects_.size())};
        objects_.push_back(
            {state.id, &state, state.entered, state.entered, slot.index, state.size});
    }
    return objects_[slot.index];
}

const Object *Objects::find(ObjectId id) const {
    const Slot &slot = slots_[slot_of(id)];
    return slot.id != no_object ? &objects_[slot.index] : nullptr;
}

const Object *Objects::find(ObjectId id, int likely_member) const {
    constexpr std::size_t worth_a_scan = 8;
    if (const auto own = listings_of(snapshot_.run_index(likely_member));
        own.size() <= worth_a_scan) {
        for (const std::uint32_t index : own) {
            if (index != unlisted && objects_[index].id == id) return &objects_[index];
        }
    }
    return find(id);
}

const ObjectState *Objects::view_of(const Object &object, int rank) const {
    if (!snapshot_.has(rank)) return nullptr;
    const auto listed = members(object);
    const int first = snapshot_.common(rank).rank;
    const std::size_t guess = snapshot_.run_index(rank) - snapshot_.run_index(listed.front().first);
    if (guess < listed.size() && listed[guess].first == first) return listed[guess].state;
    const auto found = std::ranges::lower_bound(listed, first, {}, &Members::first);
    return found != listed.end() && found->first == first ? found->state : nullptr;
}

const CollectiveArgs *args_at(const ObjectState &state, std::uint64_t ordinal) {
    if (ordinal == 0 || ordinal > state.entered) return nullptr;
    const std::uint64_t age = state.entered - ordinal;
    return age < state.recent.size() ? &state.recent[state.recent.size() - 1 - age] : nullptr;
}

// The groups of an intercommunicator name one root differently, so it is left out there.
std::optional<Form> form_of(const ObjectState *state, std::uint64_t ordinal) {
    const CollectiveArgs *args = state != nullptr ? args_at(*state, ordinal) : nullptr;
    if (args == nullptr) return std::nullopt;
    return Form{args->call, state->side == 0 ? args->root : no_root};
}

bool same_args(const CollectiveArgs &one, const CollectiveArgs &other) {
    return one.root == other.root && one.bytes == other.bytes && same_text(one.op, other.op) &&
           same_text(one.call, other.call);
}

std::uint64_t entered_before_free(const ObjectState &state) {
    const CollectiveArgs *last = args_at(state, state.entered);
    return last != nullptr && has_class(last->call, CallClass::frees) ? state.entered - 1
                                                                      : state.entered;
}

bool same_history(const ObjectState &one, const ObjectState &other) {
    if (one.entered != other.entered || one.digest != other.digest) return false;
    if (one.recent.empty() || other.recent.empty()) return one.recent.size() == other.recent.size();
    return same_args(one.recent.back(), other.recent.back());
}

} // namespace exeunt::watch::analysis
