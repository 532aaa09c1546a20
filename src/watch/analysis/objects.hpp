// A snapshot's objects, each with the ranks that list it.
#pragma once

#include "watch/analysis/buckets.hpp"
#include "watch/schema/snapshot.hpp"

#include <optional>

namespace exeunt::watch::analysis {

// The members in one run of alike ranks.
struct Members {
    int first = 0;
    int count = 0;
    const ObjectState *state = nullptr;

    [[nodiscard]] auto ranks() const { return std::views::iota(first, first + count); }
    template <class Rank>
    void append_to(std::vector<Rank> &list) const {
        list.resize(list.size() + count);
        std::iota(list.end() - count, list.end(), first);
    }
};

struct Object {
    ObjectId id = no_object;
    const ObjectState *leader = nullptr; // the view of a member that has entered the most
    std::uint64_t least_entered = 0;
    std::uint64_t most_entered = 0;
    std::uint32_t index = 0;
    int size = 0;
    int listed = 0;
    int last_rank = -1;
    int full_ledgers = 0;
    bool limited = false;      // by some member, or their lists do not agree with its size
    bool leaders_alike = true; // those that have entered the most have the same history
    bool any_freed = false;

    [[nodiscard]] bool complete() const { return listed == size; }
    [[nodiscard]] bool alike() const { return leaders_alike && least_entered == most_entered; }
};

class Objects {
public:
    explicit Objects(const Snapshot &snapshot);

    [[nodiscard]] std::span<const Object> all() const { return objects_; }
    [[nodiscard]] const Object *find(ObjectId id) const;
    [[nodiscard]] const Object *find(ObjectId id, int likely_member) const; // the same, faster

    // Ascending.
    [[nodiscard]] std::span<const Members> members(const Object &object) const {
        return members_[object.index];
    }
    [[nodiscard]] bool any_member(const Object &object, const auto &test_rank) const {
        return std::ranges::any_of(members(object), [&](const Members &run) {
            return std::ranges::any_of(run.ranks(), test_rank);
        });
    }

    // Null if the rank does not list it.
    [[nodiscard]] const ObjectState *view_of(const Object &object, int rank) const;

private:
    struct Slot {
        ObjectId id = no_object;
        std::uint32_t index = 0;
    };

    [[nodiscard]] std::span<const std::uint32_t> listings_of(std::size_t run) const;
    [[nodiscard]] std::size_t home_of(ObjectId id) const;
    [[nodiscard]] std::size_t slot_of(ObjectId id) const;
    Object &find_or_add(const ObjectState &state);

    const Snapshot &snapshot_;
    std::vector<Object> objects_;
    std::vector<Slot> slots_;                  // open addressing, since there may be millions
    std::vector<std::uint32_t> listings_;      // the index of each object of each run
    std::vector<std::uint32_t> first_listing_; // by run
    Buckets<Members> members_;
};

// Null if the rank has not entered that collective, or has forgotten it.
const CollectiveArgs *args_at(const ObjectState &state, std::uint64_t ordinal);

// The call and its root, which decide whether two collectives can match in the engine.
using Form = std::pair<CallName, int>;

// Nothing where args_at gives null, or without a state.
std::optional<Form> form_of(const ObjectState *state, std::uint64_t ordinal);

bool same_args(const CollectiveArgs &one, const CollectiveArgs &other);

// The count of collectives without a final free, which the digest leaves out too.
std::uint64_t entered_before_free(const ObjectState &state);

// Compares only the count, the digest and the last call.
bool same_history(const ObjectState &one, const ObjectState &other);

} // namespace exeunt::watch::analysis
