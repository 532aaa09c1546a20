#include "watch/explain/peers.hpp"

#include <algorithm>
#include <utility>

namespace exeunt::watch::explain {
namespace {

using report::Pattern;
using report::RankSet;

constexpr std::size_t most_offsets = 6; // the faces of a cube

// The short way round a ring of `size`.
int offset_between(int from, int to, int size) {
    const int ahead = to >= from ? to - from : to - from + size;
    return ahead > size / 2 ? ahead - size : ahead;
}

// The distances from a rank to those that it waits for, ascending.
std::vector<int> offsets_of(int rank, const WaitsFor &waits) {
    std::vector<int> offsets = waits.awaited_by(rank);
    for (int &peer : offsets)
        peer = offset_between(rank, peer, static_cast<int>(waits.set_of.size()));
    std::ranges::sort(offsets);
    return offsets;
}

// Empty unless all ranks have the same ones.
std::vector<int> common_offsets(const std::vector<int> &ranks, const WaitsFor &waits) {
    if (waits.sets[waits.set_of[ranks.front()]].ranks.size() > most_offsets) return {};
    std::vector<int> offsets = offsets_of(ranks.front(), waits);
    std::uint32_t compared = 0;
    for (const int rank : ranks) {
        const std::uint32_t set = waits.set_of[rank];
        if (std::exchange(compared, set) == set && waits.sets[set].is_relative) continue;
        if (offsets_of(rank, waits) != offsets) return {};
    }
    return offsets;
}

std::vector<int> groups_holding(const std::vector<int> &ranks, const std::vector<int> &group_of,
                                std::size_t groups) {
    std::vector<char> holds(groups);
    for (const int rank : ranks) holds[group_of[rank]] = 1;
    std::vector<int> indices;
    for (std::size_t index = 0; index < groups; index++)
        if (holds[index] != 0) indices.push_back(static_cast<int>(index));
    return indices;
}

} // namespace

void link_groups(std::span<report::Group> groups, std::span<const Cluster> clusters,
                 const WaitsFor &waits) {
    std::vector<int> group_of(waits.set_of.size());
    for (std::size_t index = 0; index < clusters.size(); index++)
        for (const int rank : clusters[index].ranks) group_of[rank] = static_cast<int>(index);
    for (std::size_t index = 0; index < clusters.size(); index++) {
        report::Group &group = groups[index];
        const std::vector<int> awaited = waits.awaited_by(clusters[index].ranks);
        group.waits_for = RankSet::of(awaited);
        group.waits_for_groups = groups_holding(awaited, group_of, groups.size());
        if (std::ranges::all_of(clusters[index].ranks, [&](int rank) {
                return waits.sets[waits.set_of[rank]].ranks.size() == awaited.size();
            }))
            continue;
        group.example_waits_for = RankSet::of(waits.awaited_by(group.example));
        group.offsets = common_offsets(clusters[index].ranks, waits);
        group.pattern = group.offsets.empty() ? Pattern::irregular : Pattern::shifted;
    }
}

} // namespace exeunt::watch::explain
