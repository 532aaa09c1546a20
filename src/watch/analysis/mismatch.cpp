#include "watch/analysis/mismatch.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace exeunt::watch::analysis {
namespace {

struct Held {
    const Object *object = nullptr;
    std::uint64_t ordinal = 0;
    int rank = 0;
    bool runs_user_code = false;
};

// Calls that move data can pair up by luck, such as a gather with a gatherv. These cannot.
bool pairs_with_no_other(const Form &form) {
    return has_class(form.first, CallClass::only_synchronizes) ||
           has_class(form.first, CallClass::frees);
}

class Finder {
public:
    Finder(const Objects &objects, const Flags &can_move)
        : objects_(objects), can_move_(can_move) {}

    // `held` has every rank that is stuck in one collective of one object.
    void judge(std::span<const Held> held) {
        if (held.size() < 2 || std::ranges::any_of(held, &Held::runs_user_code)) return;
        const Object &object = *held[0].object;
        const std::uint64_t ordinal = held[0].ordinal;

        std::optional<Form> first;
        bool differ = false;
        bool hopeless = false;
        for (const Held &one : held) {
            const std::optional<Form> form = form_of(objects_.view_of(object, one.rank), ordinal);
            if (!first) first = form;
            if (!form || !first || form == first) continue;
            differ = true;
            hopeless = hopeless || pairs_with_no_other(*form) || pairs_with_no_other(*first);
        }
        hopeless = hopeless && were_in_step(object, held);
        if (differ && (hopeless || ordinal <= last_that_all_movers_entered(object))) record(held);
    }

    Mismatches finish() {
        for (std::vector<int> *ranks : {&found_.ranks, &found_.culprits}) {
            if (!std::ranges::is_sorted(*ranks)) std::ranges::sort(*ranks);
            ranks->erase(std::unique(ranks->begin(), ranks->end()), ranks->end());
        }
        return std::move(found_);
    }

private:
    // Whether the ranks agree on all earlier collectives. After an extra one that returned at once,
    // equal numbers name different collectives, and a rank that seems to differ may only be ahead.
    [[nodiscard]] bool were_in_step(const Object &object, std::span<const Held> held) const {
        std::optional<std::uint64_t> first;
        return std::ranges::all_of(held, [&](const Held &one) {
            const ObjectState *state = objects_.view_of(object, one.rank);
            if (state == nullptr || state->entered != one.ordinal) return true;
            if (!first) first = state->prior_digest;
            return first == state->prior_digest;
        });
    }

    std::uint64_t last_that_all_movers_entered(const Object &object) {
        if (&object == counted_) return all_movers_entered_;
        counted_ = &object;
        all_movers_entered_ = object.complete() ? object.most_entered : 0;
        const auto moves = [&](int rank) { return can_move_[rank] != 0; };
        for (const Members &members : objects_.members(object)) {
            if (members.state->freed || std::ranges::none_of(members.ranks(), moves)) continue;
            all_movers_entered_ = std::min(all_movers_entered_, members.state->entered);
        }
        return all_movers_entered_;
    }

    // The form that more members used than any other, counting those that have left the call.
    [[nodiscard]] std::optional<Form> commonest(const Object &object, std::uint64_t ordinal) const {
        std::map<Form, std::size_t> counts;
        for (const Members &members : objects_.members(object)) {
            if (const std::optional<Form> form = form_of(members.state, ordinal))
                counts[*form] += members.count;
        }
        const auto count_of = [](const auto &entry) { return entry.second; };
        const auto most = std::ranges::max_element(counts, {}, count_of);
        if (std::ranges::count(counts, most->second, count_of) > 1) return std::nullopt;
        return most->first;
    }

    // Blame goes by an object's first mismatch; the later ones follow from it.
    void record(std::span<const Held> held) {
        for (const Held &one : held) found_.ranks.push_back(one.rank);
        const Object &object = *held[0].object;
        if (!found_.objects.empty() && found_.objects.back() == &object) return;
        found_.objects.push_back(&object);
        const std::optional<Form> usual = commonest(object, held[0].ordinal);
        for (const Held &one : held) {
            if (!usual || form_of(objects_.view_of(object, one.rank), one.ordinal) != usual) {
                found_.culprits.push_back(one.rank);
            }
        }
    }

    const Objects &objects_;
    const Flags &can_move_;
    const Object *counted_ = nullptr;
    std::uint64_t all_movers_entered_ = 0;
    Mismatches found_;
};

void add_held(const Objects &objects, int rank, const Wait &wait, std::vector<Held> &held) {
    for (const Dependency &dependency : wait.dependencies) {
        if (dependency.kind != DependencyKind::collective || dependency.is_limited()) continue;
        const Object *object = objects.find(dependency.object, rank);
        if (object == nullptr || object->limited) continue;
        if (object->leaders_alike && dependency.ordinal >= object->most_entered) continue;
        held.push_back({object, dependency.ordinal, rank, dependency.runs_user_code});
    }
}

} // namespace

Mismatches find_mismatches(const Snapshot &snapshot, const Objects &objects, const Flags &settled,
                           const Flags &can_move) {
    std::vector<Held> unsorted;
    std::vector<Held> of_wait;
    for (const AlikeRanks &run : snapshot.runs()) {
        if (run.common.is_limited(LimitScope::rank)) continue;
        for (const Wait &wait : run.common.waits) {
            of_wait.clear();
            if (!wait.polls) add_held(objects, run.common.rank, wait, of_wait);
            for (Held held : of_wait) {
                for (const int rank : run.ranks()) {
                    held.rank = rank;
                    if (settled[rank] != 0 &&
                        (wait.dependencies.size() == 1 || can_move[rank] == 0))
                        unsorted.push_back(held);
                }
            }
        }
    }
    if (unsorted.empty()) return {};
    Buckets<Held> by_object(objects.all().size(), [&](auto add) {
        for (const Held &one : unsorted) add(one.object->index, one);
    });

    Finder finder(objects, can_move);
    for (std::size_t index = 0; index < objects.all().size(); ++index) {
        std::span<Held> held = by_object[index];
        if (!std::ranges::is_sorted(held, {}, &Held::ordinal)) {
            std::ranges::stable_sort(held, {}, &Held::ordinal);
        }
        while (!held.empty()) {
            const auto end = std::ranges::upper_bound(held, held[0].ordinal, {}, &Held::ordinal);
            finder.judge({held.begin(), end});
            held = {end, held.end()};
        }
    }
    return finder.finish();
}

} // namespace exeunt::watch::analysis
