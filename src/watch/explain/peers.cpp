#include "watch/explain/peers.hpp"

#include <algorithm>
#include <bit>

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

// The distances from a rank to those that it waits for, if all ranks have the same ones.
std::vector<int> common_offsets(const std::vector<int> &ranks, const WaitsFor &waits) {
    const auto size = static_cast<int>(waits.set_of.size());
    const std::vector<int> &first = waits.sets[waits.set_of[ranks.front()]];
    if (first.size() > most_offsets) return {};
    std::vector<int> offsets;
    offsets.reserve(first.size());
    for (const int peer : first) offsets.push_back(offset_between(ranks.front(), peer, size));
    std::ranges::sort(offsets);
    for (const int rank : ranks) {
        const std::vector<int> &peers = waits.sets[waits.set_of[rank]];
        if (peers.size() != offsets.size()) return {};
        for (const int peer : peers)
            if (!std::ranges::binary_search(offsets, offset_between(rank, peer, size))) return {};
    }
    return offsets;
}

struct Awaited {
    std::vector<int> ranks; // ascending: all that any member waits for
    bool by_all = true;     // each member waits for every one of them
};

// A set that many members share is read once.
Awaited awaited_by(const std::vector<int> &members, const WaitsFor &waits) {
    constexpr std::size_t word_bits = 64;
    std::vector<std::uint64_t> marks(waits.set_of.size() / word_bits + 1);
    std::vector<bool> read(waits.sets.size());
    std::size_t smallest = waits.set_of.size();
    for (const int member : members) {
        const std::uint32_t set = waits.set_of[member];
        if (read[set]) continue;
        read[set] = true;
        smallest = std::min(smallest, waits.sets[set].size());
        for (const int peer : waits.sets[set])
            marks[peer / word_bits] |= std::uint64_t{1} << peer % word_bits;
    }
    Awaited awaited;
    for (std::size_t word = 0; word < marks.size(); word++)
        for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1)
            awaited.ranks.push_back(static_cast<int>(word * word_bits) + std::countr_zero(bits));
    awaited.by_all = smallest == awaited.ranks.size();
    return awaited;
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
        const Awaited awaited = awaited_by(clusters[index].ranks, waits);
        group.waits_for = RankSet::of(awaited.ranks);
        group.waits_for_groups = groups_holding(awaited.ranks, group_of, groups.size());
        if (awaited.by_all) continue;
        group.example_waits_for = RankSet::of(waits.sets[waits.set_of[group.example]]);
        group.offsets = common_offsets(clusters[index].ranks, waits);
        group.pattern = group.offsets.empty() ? Pattern::irregular : Pattern::shifted;
    }
}

} // namespace exeunt::watch::explain
