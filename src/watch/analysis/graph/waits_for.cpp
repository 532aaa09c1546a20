#include "watch/analysis/graph/waits_for.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace exeunt::watch::analysis {
namespace {

// Sets are listed in full until this many edges have been followed. Each later one gets a few.
constexpr std::size_t edges_in_any_job = 1 << 20;
constexpr std::size_t edges_per_rank = 8;

class Lister {
public:
    Lister(const Graph &graph, std::size_t ranks)
        : graph_(graph), budget_(edges_in_any_job + edges_per_rank * ranks), set_of_(graph.size()),
          seen_in_(graph.size()) {
        result_.sets.emplace_back();
    }

    WaitsFor list_all(const Edges &awaited) {
        result_.set_of.resize(awaited.size());
        for (auto first = awaited.begin(); first != awaited.end();) {
            const Node node = *first;
            const auto end =
                std::find_if(first, awaited.end(), [&](Node next) { return next != node; });
            const auto rank = static_cast<int>(first - awaited.begin());
            const bool is_new = node != graph_.never() && set_of_[node] == 0;
            if (is_new)
                set_of_[node] = graph_.is_relative(node) ? list_distances(node) : list(node);
            sole_users_.resize(result_.sets.size());
            sole_users_[set_of_[node]] = is_new && end == first + 1 ? rank : several;
            std::fill_n(result_.set_of.begin() + rank, end - first, set_of_[node]);
            first = end;
        }
        for (std::size_t index = 0; index < sole_users_.size(); ++index) {
            auto &[ranks, is_relative] = result_.sets[index];
            if (ranks.size() > 1) std::erase(ranks, is_relative ? 0 : sole_users_[index]);
        }
        return std::move(result_);
    }

private:
    static constexpr int several = -1;

    std::uint32_t list_distances(Node relative) {
        std::vector<int> distances(graph_.children(relative).begin(),
                                   graph_.children(relative).end());
        std::ranges::sort(distances);
        distances.erase(std::unique(distances.begin(), distances.end()), distances.end());
        result_.sets.push_back({std::move(distances), true});
        return static_cast<std::uint32_t>(result_.sets.size() - 1);
    }

    std::uint32_t list(Node start) {
        const auto index = static_cast<std::uint32_t>(result_.sets.size());
        std::vector<int> ranks;
        budget_ += edges_per_rank;
        for (pending_ = {start}; !pending_.empty();) {
            const Node node = pending_.back();
            pending_.pop_back();
            if (std::exchange(seen_in_[node], index) == index) continue;
            if (graph_.is_rank(node)) {
                ranks.push_back(static_cast<int>(node));
                continue;
            }
            const std::span<const Node> all = graph_.children(node);
            const std::span<const Node> some = all.last(std::min(all.size(), budget_));
            budget_ -= some.size();
            result_.abridged = result_.abridged || some.size() < all.size();
            pending_.insert(pending_.end(), some.rbegin(), some.rend());
        }
        if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
        result_.sets.push_back({std::move(ranks)});
        return index;
    }

    const Graph &graph_;
    std::size_t budget_;
    std::vector<std::uint32_t> set_of_; // by node
    std::vector<std::uint32_t> seen_in_;
    std::vector<Node> pending_;
    std::vector<int> sole_users_; // by set: a set that is one rank's does not name it
    WaitsFor result_;
};

Prospect prospect_of(const Dependency &dependency, const DependencyStanding &standing, bool held) {
    if (standing.matched) return Prospect::matched;
    if (dependency.is_limited()) return Prospect::maybe_done;
    return held ? Prospect::held : Prospect::open;
}

// `found` has one for each dependency of the rank, or none if it is not blocked. `can_come` is by
// node, and `shift` is added to one that stands for a peer.
void append_prospects(const RankState &state, std::span<const DependencyStanding> found,
                      const Graph &graph, const Flags &can_come, Node shift,
                      std::vector<Prospect> &prospects) {
    auto standing = found.begin();
    for (const Wait &wait : state.waits) {
        const std::size_t first = prospects.size();
        prospects.resize(first + wait.dependencies.size(), Prospect::open);
        if (found.empty()) continue;
        const std::span<Prospect> own = std::span(prospects).subspan(first);
        for (std::size_t index = 0; index < own.size(); ++index, ++standing) {
            const bool held =
                standing->awaited != graph.never() && can_come[standing->awaited + shift] == 0;
            own[index] = prospect_of(wait.dependencies[index], *standing, held);
        }
        // If all have their partners, nothing shows which of them takes the time.
        if (std::ranges::count(own, Prospect::matched) == std::ssize(own))
            std::ranges::fill(own, Prospect::open);
    }
}

void add_prospects(const WaitForGraphBuilder &builder, const Flags &stuck, WaitsFor &waits) {
    const Graph &graph = builder.graph();
    Flags can_come(graph.size());
    std::ranges::transform(stuck, can_come.begin(), std::logical_not());
    graph.evaluate(can_come, Graph::Rule::strict);

    waits.first_prospect.resize(stuck.size());
    auto next_stretch = builder.stretches().begin();
    std::span<const DependencyStanding> left = builder.dependencies();
    for (int first = 0; first < builder.snapshot().size();) {
        const AlikeRanks &run = builder.snapshot().run_of(first);
        const bool is_blocked = run.common.run_state == RunState::blocked;
        const Stretch stretch = is_blocked ? *next_stretch++ : Stretch{first, run.end()};
        std::size_t count = 0;
        for (const Wait &wait : run.common.waits)
            count += is_blocked ? wait.dependencies.size() : 0;
        const std::span<const DependencyStanding> found = left.first(count);
        left = left.subspan(count);

        const auto peers_differ = [&](const DependencyStanding &one) {
            if (one.awaited == graph.never()) return false;
            const std::span peers = std::span(can_come).subspan(one.awaited, stretch.end - first);
            return !std::equal(peers.begin() + 1, peers.end(), peers.begin());
        };
        const bool apart = stretch.is_relative && std::ranges::any_of(found, peers_differ);
        const int sharing = apart ? 1 : stretch.end - first;
        for (int rank = first; rank < stretch.end; rank += sharing) {
            std::fill_n(waits.first_prospect.begin() + rank, sharing,
                        static_cast<std::uint32_t>(waits.prospects.size()));
            append_prospects(run.common, found, graph, can_come, rank - first, waits.prospects);
        }
        first = stretch.end;
    }
}

} // namespace

WaitsFor list_awaited(const WaitForGraphBuilder &builder, const Edges &awaited,
                      const Flags &stuck) {
    WaitsFor waits = Lister(builder.graph(), awaited.size()).list_all(awaited);
    add_prospects(builder, stuck, waits);
    return waits;
}

} // namespace exeunt::watch::analysis

namespace exeunt::watch {

std::vector<int> WaitsFor::awaited_by(int rank) const {
    auto [ranks, is_relative] = sets[set_of.at(rank)];
    for (int &peer : ranks) peer += is_relative ? rank : 0;
    return ranks;
}

std::vector<int> WaitsFor::awaited_by(std::span<const int> ranks) const {
    analysis::Flags awaited(set_of.size());
    analysis::Flags read(sets.size());
    for (auto next = ranks.begin(); next != ranks.end();) {
        const int first = *next;
        const std::uint32_t index = set_of[first];
        int count = 0;
        for (; next != ranks.end() && *next == first + count && set_of[*next] == index; ++next)
            ++count;
        const auto &[peers, is_relative] = sets[index];
        if (is_relative)
            for (const int distance : peers)
                std::fill_n(awaited.begin() + first + distance, count, 1);
        else if (std::exchange(read[index], 1) == 0)
            for (const int peer : peers) awaited[peer] = 1;
    }
    return analysis::ranks_in(awaited);
}

std::span<const Prospect> WaitsFor::prospects_of(const RankState &state, std::size_t wait) const {
    std::size_t first = first_prospect.at(state.rank);
    for (const Wait &earlier : std::span(state.waits).first(wait))
        first += earlier.dependencies.size();
    return std::span(prospects).subspan(first, state.waits[wait].dependencies.size());
}

} // namespace exeunt::watch
