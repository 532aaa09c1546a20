#include "watch/analysis/divergence.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

namespace exeunt::watch::analysis {
namespace {

using Histories = std::vector<const ObjectState *>;

constexpr std::uint64_t nowhere = std::numeric_limits<std::uint64_t>::max();

// In rising order of how well it explains a hang.
enum class Difference : std::uint8_t { forgotten, argument, call };

struct Point {
    std::uint64_t ordinal = nowhere;
    Difference difference = Difference::call;
    std::uint64_t digest_count = 0; // where forgotten: the count at which the digests differ
};

std::uint64_t forgotten_count(const ObjectState &state) {
    return state.entered - std::min<std::uint64_t>(state.entered, state.recent.size());
}

// Drops most duplicates in linear time, by comparing each member's history with the last few kept.
// That is enough, since members mostly share a few histories.
void distinct_histories(std::span<const Members> members, Histories &histories) {
    histories.clear();
    for (const Members &member : members) {
        const auto is_known = [&](const ObjectState *known) {
            return known->freed == member.state->freed && same_history(*known, *member.state);
        };
        constexpr std::size_t looked_back = 4;
        const auto last = std::span(histories).last(std::min(looked_back, histories.size()));
        if (std::ranges::none_of(last, is_known)) histories.push_back(member.state);
    }
}

// Finds the first difference among the calls that ranks remember. `histories` are sorted by their
// counts. Each call is compared with the same call of the shortest history that has it, since that
// history is the last to forget it.
Point first_remembered(const Histories &histories) {
    Point point;
    for (const ObjectState *history : histories) {
        const std::uint64_t forgotten = forgotten_count(*history);
        auto first = std::ranges::upper_bound(histories, forgotten, {}, &ObjectState::entered);
        for (std::uint64_t ordinal = forgotten;
             ordinal++ < std::min(history->entered, point.ordinal);) {
            if ((*first)->entered < ordinal) {
                first = std::ranges::lower_bound(histories, ordinal, {}, &ObjectState::entered);
            }
            const CollectiveArgs *theirs = args_at(**first, ordinal);
            const CollectiveArgs *ours = args_at(*history, ordinal);
            if (theirs == nullptr || same_args(*ours, *theirs)) continue;
            const bool in_call = ours->call != theirs->call || ours->root != theirs->root;
            if (ordinal < point.ordinal || in_call) {
                point = {ordinal, in_call ? Difference::call : Difference::argument};
            }
        }
    }
    return point;
}

// A free that only some members made is a leak, and no divergence.
Point first_never_entered(const Histories &histories, bool at_end) {
    std::uint64_t least = nowhere;
    std::uint64_t most = 0;
    for (const ObjectState *history : histories) {
        const std::uint64_t count = entered_before_free(*history);
        if (at_end || history->freed) least = std::min(least, count);
        most = std::max(most, count);
    }
    return least < most ? Point{least + 1} : Point{};
}

// Finds two members with the same count, below `limit`, but different digests. Their remembered
// calls agree, so the difference lies before those.
Point first_forgotten(Histories &histories, std::uint64_t limit) {
    const auto count_of = [](const ObjectState *state) { return entered_before_free(*state); };
    std::ranges::sort(histories, {}, count_of);
    const auto pair = std::ranges::adjacent_find(histories, [&](auto *one, auto *other) {
        return count_of(one) == count_of(other) && one->digest != other->digest;
    });
    if (pair == histories.end() || count_of(*pair) >= limit) return {};
    const std::uint64_t count = count_of(*pair);
    const std::uint64_t ordinal = std::max(forgotten_count(*pair[0]), forgotten_count(*pair[1]));
    if (ordinal == 0) return {}; // they remember everything, and it agrees
    return {std::min(ordinal, count), Difference::forgotten, count};
}

Point first_point(Histories &histories, bool at_end) {
    std::ranges::sort(histories, {}, &ObjectState::entered);
    const Point point = std::ranges::min(
        {first_remembered(histories), first_never_entered(histories, at_end)}, {}, &Point::ordinal);
    const Point forgotten = first_forgotten(histories, point.ordinal);
    return forgotten.ordinal != nowhere ? forgotten : point;
}

// The call that a member made at the point of divergence. Nothing if it may yet make one.
std::optional<CollectiveArgs> part_of(const ObjectState &state, const Point &point, bool at_end) {
    if (point.difference == Difference::forgotten) {
        if (entered_before_free(state) != point.digest_count) return std::nullopt;
        return state.recent.empty() ? CollectiveArgs{} : state.recent.front();
    }
    if (const CollectiveArgs *args = args_at(state, point.ordinal)) return *args;
    if (state.entered >= point.ordinal) return CollectiveArgs{forgotten_call};
    return at_end || state.freed ? std::optional(CollectiveArgs{}) : std::nullopt;
}

Divergence describe(const Objects &objects, const Object &object, const Point &point, bool at_end) {
    const bool forgotten = point.difference == Difference::forgotten;
    Divergence divergence = {object.id, point.ordinal, forgotten, {}};
    using Key = std::tuple<std::uint64_t, CallName, int, std::string_view, std::int64_t>;
    std::map<Key, std::size_t> side_of;
    for (const Members &members : objects.members(object)) {
        const ObjectState *state = members.state;
        const std::optional<CollectiveArgs> part = part_of(*state, point, at_end);
        if (!part) continue;
        const Key key = forgotten ? Key{state->digest, {}, 0, {}, 0}
                                  : Key{0, part->call, part->root, part->op, part->bytes};
        const auto [side, is_new] = side_of.try_emplace(key, divergence.sides.size());
        if (is_new) divergence.sides.push_back({*part, {}});
        members.append_to(divergence.sides[side->second].ranks);
    }
    // Ranks that are too far ahead to remember the call matter only if nobody else made it.
    if (divergence.sides.size() > 2) {
        std::erase_if(divergence.sides,
                      [](const auto &side) { return side.args.call == forgotten_call; });
    }
    std::ranges::stable_sort(divergence.sides, {},
                             [](const auto &side) { return side.ranks.size(); });
    return divergence;
}

} // namespace

std::optional<Divergence> find_divergence(const Objects &objects, bool at_end,
                                          const Flags &interest) {
    const auto interest_in = [&](const Object &object) {
        return interest.empty() ? 0 : interest[object.index];
    };
    const Object *best = nullptr;
    Point best_point;
    Histories histories;
    for (const Object &object : objects.all()) {
        if (object.alike() || object.limited || object.id == finalize_barrier_id) continue;
        if (best != nullptr && interest_in(object) < interest_in(*best)) continue;
        distinct_histories(objects.members(object), histories);
        const Point point = first_point(histories, at_end);
        if (point.ordinal == nowhere) continue;
        if (best == nullptr || interest_in(object) > interest_in(*best) ||
            point.difference > best_point.difference) {
            best = &object;
            best_point = point;
        }
    }
    if (best == nullptr) return std::nullopt;
    return describe(objects, *best, best_point, at_end);
}

} // namespace exeunt::watch::analysis
