#include "watch/analysis/graph/groups.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {

Groups::Groups(const Objects &objects, Graph &graph)
    : objects_(objects), graph_(graph), nodes_(objects.all().size()) {}

Node Groups::any_member(const Object &object, std::uint8_t side) {
    std::optional<Node> &node = nodes_[object.index].by_side.at(side);
    if (!node) {
        children_.clear();
        for (const Members &member : objects_.members(object)) {
            if (side == 0 || member.state->side == side) member.append_to(children_);
        }
        node = graph_.any_of(children_);
    }
    return *node;
}

std::uint64_t Groups::entered(const ObjectState &member, bool freeing) {
    return member.freed && !freeing ? entered_before_free(member) : member.entered;
}

Groups::Ladder Groups::build_ladder(const Object &object, bool freeing) {
    const auto count_of = [&](const Members &member) { return entered(*member.state, freeing); };
    behind_.clear();
    for (const Members &member : objects_.members(object)) {
        if (count_of(member) < object.most_entered) behind_.push_back(member);
    }
    if (!std::ranges::is_sorted(behind_, {}, count_of)) {
        std::ranges::stable_sort(behind_, {}, count_of);
    }

    const std::size_t first = levels_.size();
    for (auto member = behind_.begin(); member != behind_.end();) {
        const std::uint64_t count = count_of(*member);
        children_.clear();
        if (levels_.size() > first) children_.push_back(levels_.back().node);
        bool any_freed = false;
        for (; member != behind_.end() && count_of(*member) == count; ++member) {
            member->append_to(children_);
            any_freed = any_freed || member->state->freed;
        }
        levels_.push_back(
            {count, any_freed ? graph_.never_for(children_) : graph_.all_of(children_)});
    }
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(levels_.size() - first),
            true};
}

std::optional<Node> Groups::missing(const Object &object, std::uint64_t ordinal, bool freeing) {
    if (ordinal <= object.least_entered && !object.any_freed) return std::nullopt;
    Ladder &ladder = nodes_[object.index].by_freeing.at(freeing ? 1 : 0);
    if (!ladder.built) ladder = build_ladder(object, freeing);
    const auto levels = std::span(levels_).subspan(ladder.first, ladder.count);
    const auto above = std::ranges::lower_bound(levels, ordinal, {}, &Level::entered);
    if (above == levels.begin()) return std::nullopt;
    return std::prev(above)->node;
}

} // namespace exeunt::watch::analysis
