#include "watch/analysis/graph/locks.hpp"

#include <algorithm>
#include <array>

namespace exeunt::watch::analysis {
namespace {

// The group that a lock on every target conflicts with.
constexpr int some_target = -2;

} // namespace

// A group with `exclusive` or `granted` false has the holders of either kind.
void Locks::build() {
    built_ = true;
    for (const int rank : snapshot_.ranks()) {
        for (const HeldLock &lock : snapshot_.common(rank).locks) {
            for (const int target : {lock.target, some_target}) {
                for (const bool exclusive : {false, true}) {
                    for (const bool granted : {false, true}) {
                        if ((exclusive && !lock.exclusive) || (granted && !lock.granted)) continue;
                        holders_.push_back({{lock.window, target, exclusive, granted}, rank});
                    }
                }
            }
        }
    }
    std::ranges::stable_sort(holders_, {}, &Holder::group);

    const auto chain = [&](auto holder, auto end, Node Holder::*link) {
        for (const Holder *last = nullptr; holder != end; last = &*holder++) {
            const bool continues = last != nullptr && last->group == holder->group;
            (*holder).*link = graph_.all_of(std::array{continues ? last->*link : graph_.always(),
                                                       static_cast<Node>(holder->rank)});
        }
    };
    chain(holders_.begin(), holders_.end(), &Holder::up_to_here);
    chain(holders_.rbegin(), holders_.rend(), &Holder::from_here);
}

std::pair<Node, Node> Locks::others(const Group &group, int rank) const {
    const auto all = std::ranges::equal_range(holders_, group, {}, &Holder::group);
    const auto own = std::ranges::equal_range(all, rank, {}, &Holder::rank);
    return {own.begin() != all.begin() ? std::prev(own.begin())->up_to_here : graph_.always(),
            own.end() != all.end() ? own.end()->from_here : graph_.always()};
}

Node Locks::holders(int rank, const Dependency &lock, bool granted_only) {
    if (!built_) build();
    const int target = lock.peer == all_targets ? some_target : lock.peer;
    const auto direct = others({lock.object, target, !lock.exclusive, granted_only}, rank);
    const auto blanket = others({lock.object, all_targets, !lock.exclusive, granted_only}, rank);
    return graph_.all_of(std::array{direct.first, direct.second, blanket.first, blanket.second});
}

} // namespace exeunt::watch::analysis
