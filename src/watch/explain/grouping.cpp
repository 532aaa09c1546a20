#include "watch/explain/grouping.hpp"

#include "util/hash.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace exeunt::watch::explain {
namespace {

using report::Role;
using report::Standing;

// Ranks in the same call are split by their arguments only if that gives this few groups. So the
// ranks of a ring, which each have another peer, stay in one.
constexpr std::size_t most_variants = 3;

// One key for each level of Alike.
using Keys = std::array<std::uint64_t, 4>;

// Consecutive ranks with the keys of the first. Their peers may shift, but then `most_variants`
// pieces with other peers come before, so they are not split by peers anyway.
struct Piece {
    int first = 0;
    int count = 0;
    Keys keys{};
};

// The ranks in one call.
struct Family {
    Standing standing = Standing::blocked;
    Role role = Role::bystander;
    std::vector<Piece> pieces;
};

Standing standing_of(RunState status) {
    constexpr std::array standings = {Standing::running, Standing::blocked, Standing::exited,
                                      Standing::unwatched, Standing::unreachable};
    return standings.at(static_cast<std::size_t>(status));
}

std::vector<Role> roles_of(const Snapshot &snapshot, const Findings &findings) {
    std::vector<Role> roles(snapshot.size(), Role::bystander);
    for (const int rank : findings.stuck)
        roles.at(rank) = findings.culprits.empty() ? Role::cause : Role::held_up;
    for (const int rank : findings.culprits) roles.at(rank) = Role::cause;
    for (const int rank : findings.engine_suspects) roles.at(rank) = Role::suspect;
    return roles;
}

// A report leaves out matched dependencies, so they do not tell ranks apart.
Keys keys_of(const Snapshot &snapshot, int rank, Role role, const std::optional<WaitsFor> &waits) {
    const RankState &state = snapshot.common(rank);
    constexpr std::hash<std::string_view> hash;
    std::uint64_t call = mix(static_cast<int>(state.run_state), static_cast<int>(role));
    if (state.died) call = mix(call, 1);
    std::uint64_t objects = 0;
    std::uint64_t tags = 0;
    std::uint64_t peers = 0;
    const Prospect *prospect =
        waits ? waits->prospects.data() + waits->first_prospect[rank] : nullptr;
    for (const Wait &wait : state.waits) {
        call = mix(mix(call, wait.site), hash(wait.call));
        if (!wait.inside.empty()) call = mix(call, hash(wait.inside));
        // Repeats do not count: a rank on the edge of a grid is like those with more neighbours.
        ObjectId last_object = no_object;
        std::uint64_t last_tag = 0;
        for (const Dependency &dependency : wait.dependencies) {
            if (waits && *prospect++ == Prospect::matched) continue;
            const std::uint64_t tag =
                mix(dependency.begun_at + static_cast<int>(dependency.kind), dependency.tag);
            if (std::exchange(last_object, dependency.object) != dependency.object)
                objects = mix(objects, dependency.object);
            if (std::exchange(last_tag, tag) != tag) tags = mix(tags, tag);
            peers = mix(peers + tag, snapshot.own(rank, dependency).peer);
            if (dependency.kind == DependencyKind::collective)
                peers = mix(peers, dependency.ordinal);
        }
    }
    for (const HeldLock &lock : state.locks) {
        tags = mix(mix(tags, lock.window), lock.exclusive ? 1 : 0);
        peers = mix(peers, lock.target);
    }
    tags = mix(objects, tags);
    return {call, objects, tags, mix(tags, peers)};
}

// Splits it by the keys at that level. Empty if there would be too many parts.
std::vector<Cluster> split(const Family &family, Alike alike) {
    std::vector<std::uint64_t> seen;
    std::vector<Cluster> parts;
    for (const auto &[first, count, keys] : family.pieces) {
        const std::uint64_t key = keys.at(static_cast<std::size_t>(alike));
        const auto index = static_cast<std::size_t>(std::ranges::find(seen, key) - seen.begin());
        if (index == most_variants) return {};
        if (index == seen.size()) {
            seen.push_back(key);
            parts.push_back({{}, family.standing, family.role, alike});
        }
        std::vector<int> &ranks = parts[index].ranks;
        ranks.resize(ranks.size() + count);
        std::iota(ranks.end() - count, ranks.end(), first);
    }
    return parts;
}

std::vector<Cluster> refine(const Family &family) {
    for (const Alike alike : {Alike::peers, Alike::tags, Alike::objects})
        if (auto parts = split(family, alike); !parts.empty()) return parts;
    return split(family, Alike::call);
}

std::unordered_map<std::uint64_t, Family> families_of(const Snapshot &snapshot,
                                                      const Findings &findings) {
    const std::vector<Role> roles = roles_of(snapshot, findings);
    const std::optional<WaitsFor> &waits = findings.waits;
    const auto end_of_alike = [&](int first) {
        int end = first + 1;
        for (const int bound = snapshot.run_of(first).end(); end < bound; end++)
            if (roles[end] != roles[first] ||
                (waits && waits->first_prospect[end] != waits->first_prospect[first]))
                break;
        return end;
    };
    std::unordered_map<std::uint64_t, Family> families;
    Family *family = nullptr;
    const auto add_piece = [&](int rank, int count) {
        const Keys keys = keys_of(snapshot, rank, roles[rank], waits);
        if (family == nullptr || keys.front() != family->pieces.back().keys.front()) {
            family = &families[keys.front()];
            family->standing = standing_of(snapshot.common(rank).run_state);
            family->role = roles[rank];
        }
        family->pieces.push_back({rank, count, keys});
    };
    for (int rank = 0; rank < snapshot.size();) {
        const int end = end_of_alike(rank);
        for (std::size_t alone = 0; alone < most_variants && rank + 1 < end; alone++)
            add_piece(rank++, 1);
        add_piece(rank, end - rank);
        rank = end;
    }
    return families;
}

// The odd ones out lead, since they are the likeliest to be at fault.
void sort_by_interest(std::vector<Cluster> &clusters) {
    std::ranges::sort(clusters, {}, [](const Cluster &cluster) {
        return std::tuple(cluster.standing != Standing::exited, cluster.role,
                          cluster.standing != Standing::unreachable,
                          cluster.role == Role::cause ? cluster.ranks.size() : 0,
                          cluster.ranks.front());
    });
    // A short report shows only the first few clusters, and the largest must be among them.
    constexpr std::ptrdiff_t always_shown = 3;
    if (clusters.empty()) return;
    const auto bulk = std::ranges::max_element(clusters, {}, [](const Cluster &cluster) {
        return std::pair(cluster.role != Role::bystander, cluster.ranks.size());
    });
    if (bulk - clusters.begin() >= always_shown)
        std::rotate(clusters.begin() + always_shown - 1, bulk, bulk + 1);
}

void fold_the_rest(std::vector<Cluster> &clusters) {
    if (clusters.size() <= most_clusters) return;
    Cluster rest = {{}, Standing::various, Role::bystander, Alike::call};
    for (const Cluster &cluster : std::span(clusters).subspan(most_clusters - 1)) {
        rest.ranks.insert(rest.ranks.end(), cluster.ranks.begin(), cluster.ranks.end());
        rest.role = std::min(rest.role, cluster.role);
    }
    std::ranges::stable_sort(rest.ranks);
    clusters.resize(most_clusters - 1);
    clusters.push_back(std::move(rest));
}

} // namespace

std::vector<Cluster> cluster_ranks(const Snapshot &snapshot, const Findings &findings) {
    std::vector<Cluster> clusters;
    for (const auto &[key, family] : families_of(snapshot, findings))
        for (Cluster &part : refine(family)) clusters.push_back(std::move(part));
    sort_by_interest(clusters);
    fold_the_rest(clusters);
    return clusters;
}

} // namespace exeunt::watch::explain
