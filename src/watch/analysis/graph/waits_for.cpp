#include "watch/analysis/graph/waits_for.hpp"

#include <algorithm>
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
        result_.set_of.reserve(ranks);
    }

    void add_rank(Node awaited) {
        if (awaited != graph_.never() && set_of_[awaited] == 0) set_of_[awaited] = list(awaited);
        result_.set_of.push_back(set_of_[awaited]);
    }

    WaitsFor finish() {
        std::vector<std::uint32_t> users(result_.sets.size());
        for (const std::uint32_t set : result_.set_of) ++users[set];
        for (std::size_t rank = 0; rank < result_.set_of.size(); ++rank) {
            std::vector<int> &set = result_.sets[result_.set_of[rank]];
            if (users[result_.set_of[rank]] == 1 && set.size() > 1)
                std::erase(set, static_cast<int>(rank));
        }
        return std::move(result_);
    }

private:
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
        result_.sets.push_back(std::move(ranks));
        return index;
    }

    const Graph &graph_;
    std::size_t budget_;
    std::vector<std::uint32_t> set_of_; // by node
    std::vector<std::uint32_t> seen_in_;
    std::vector<Node> pending_;
    WaitsFor result_;
};

Prospect prospect_of(const Dependency &dependency, const DependencyStanding &standing, bool held) {
    if (standing.matched) return Prospect::matched;
    if (dependency.is_limited()) return Prospect::maybe_done;
    return held ? Prospect::held : Prospect::open;
}

void add_prospects(const WaitForGraphBuilder &builder, const Flags &stuck, WaitsFor &waits) {
    const Graph &graph = builder.graph();
    Edges moves(stuck.size());
    std::ranges::transform(stuck, moves.begin(),
                           [&](auto is) { return is != 0 ? graph.never() : graph.always(); });
    const Flags can_come = graph.solve(moves, Graph::Rule::strict);

    std::vector<Prospect> &prospects = waits.prospects;
    prospects.reserve(builder.dependencies().size());
    waits.first_prospect.reserve(stuck.size());
    auto standing = builder.dependencies().begin();
    for (const RankState &state : builder.snapshot().ranks) {
        waits.first_prospect.push_back(prospects.size());
        for (const Wait &wait : state.waits) {
            const std::size_t first = prospects.size();
            prospects.resize(first + wait.dependencies.size(), Prospect::open);
            if (state.run_state != RunState::blocked) continue;
            const std::span<Prospect> own = std::span(prospects).subspan(first);
            for (std::size_t index = 0; index < own.size(); ++index, ++standing) {
                const bool held =
                    standing->awaited != graph.never() && can_come[standing->awaited] == 0;
                own[index] = prospect_of(wait.dependencies[index], *standing, held);
            }
            // If all have their partners, nothing shows which of them takes the time.
            if (std::ranges::count(own, Prospect::matched) == std::ssize(own))
                std::ranges::fill(own, Prospect::open);
        }
    }
}

} // namespace

WaitsFor list_awaited(const WaitForGraphBuilder &builder, const Edges &awaited,
                      const Flags &stuck) {
    Lister lister(builder.graph(), awaited.size());
    for (const Node node : awaited) lister.add_rank(node);
    WaitsFor waits = lister.finish();
    add_prospects(builder, stuck, waits);
    return waits;
}

} // namespace exeunt::watch::analysis
