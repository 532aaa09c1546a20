// MPI's blocking rules: turns each dependency of a snapshot into nodes of the wait-for graph.
#pragma once

#include "watch/analysis/graph/groups.hpp"
#include "watch/analysis/graph/locks.hpp"
#include "watch/analysis/graph/messages.hpp"
#include "watch/analysis/other_calls.hpp"

#include <limits>
#include <map>

namespace exeunt::watch::analysis {

// The nodes that stand for one dependency, or for all the waits of a rank. A proof of deadlock
// follows `proof`, the search for a stall follows `excuse`, and blame follows `awaited`.
struct Standing {
    Node proof;   // it cannot finish unless this holds; always() where that is not certain
    Node awaited; // those who still owe it a step, or may; never() for nobody
    Node excuse;  // those whose being busy would explain the wait; always() if it is at work itself
    bool explained = false; // something other than the engine may be holding it up
    bool hidden = false;    // it may be waiting for a member that does not list the object
    bool matched = false;   // of a dependency: every partner has done its part
};

// What the builder found for one dependency, kept so that a report can tell which of them matter.
struct DependencyStanding {
    Node awaited;
    bool matched; // every partner has done its part
};

// Consecutive ranks that have one standing, which is found for the first of them. Either they wait
// for the same ranks, or each waits for peers at the same distances, through relative nodes.
struct Stretch {
    int first = 0;
    int end = 0;
    bool is_relative = false; // then each dependency's `awaited` is the first's peer, or nobody
};

// What a proof may take for granted.
struct Premises {
    // The sizes of standard send that surely wait for a receive, once seen incomplete.
    std::int64_t least_unbuffered = 0; // between nodes, unless the network is idle at both ends
    std::int64_t most_unbuffered = std::numeric_limits<std::int64_t>::max();
    // Whether waiters have had the time to leave a call that could return. Until then, a peer that
    // has done its part and gone on looks like one that never came.
    bool waiters_are_settled = true;
    Flags network_idle = {}; // by rank, if there is a least size
};

class WaitForGraphBuilder {
public:
    WaitForGraphBuilder(const Snapshot &snapshot, Premises premises, bool with_excuses);

    [[nodiscard]] const Snapshot &snapshot() const { return snapshot_; }
    [[nodiscard]] const Objects &objects() const { return objects_; }
    [[nodiscard]] const Graph &graph() const { return graph_; }

    // Of a blocked rank. They must be asked for in ascending order.
    const Standing &standing(int rank) {
        if (stretches_.empty() || rank >= stretches_.back().end) begin_stretch(rank);
        return standing_;
    }
    // Unless this holds, a wait keeps the rank from ever finalizing, whatever its other threads do.
    Node proof_beside_threads(int rank);

    // Each rank that waits in a collective for members that made another call, with their node.
    [[nodiscard]] std::span<const std::pair<int, Node>> mismatched() const { return mismatched_; }

    // Those that `standing` has found, and each dependency of each of them, in order.
    [[nodiscard]] std::span<const Stretch> stretches() const { return stretches_; }
    [[nodiscard]] std::span<const DependencyStanding> dependencies() const { return dependencies_; }

private:
    void begin_stretch(int rank);
    Stretch stretch_from(int rank);
    Standing of_waits(int rank);
    bool may_be_buffered(int rank, const Dependency &send);
    Standing of_dependency(int rank, const Wait &wait, const Dependency &dependency);
    Standing of_collective(int rank, const Dependency &dependency, const Object &object);
    Standing of_entered_collective(int rank, const Dependency &dependency, const Object &object);
    Standing of_receive(int rank, const Dependency &dependency, const Object *object);
    Standing of_send(int rank, const Dependency &dependency);
    Standing of_group_collective(int rank, const Dependency &dependency);
    [[nodiscard]] Standing of_peer(const Dependency &dependency) const;
    [[nodiscard]] bool may_be_buffered(std::int64_t bytes, std::int64_t queued_bytes,
                                       bool over_slow_network) const;
    [[nodiscard]] bool may_be_slow_between(int rank, int peer) const;
    bool may_be_slow_within(const Object &object);
    Standing of_lock(int rank, const Dependency &dependency, const Object *object);
    Standing of_engine(const Dependency &dependency, const Object *object);

    void add_dead_ranks(Standing &standing, int rank, const Wait &wait,
                        const Dependency &dependency, const Object *object);
    Node others_may_complete(int rank, const Wait &wait, const Dependency &dependency);
    Node any_request_may_complete(int rank, const Wait &wait);
    Node any_rank_at_all();
    [[nodiscard]] bool could_have_finished(int rank, const Dependency &dependency,
                                           const Object &object) const;

    [[nodiscard]] Standing unknown() const;
    [[nodiscard]] Standing matched(Match match, Node peer) const;
    [[nodiscard]] bool is_rank(int peer) const { return snapshot_.has(peer); }
    Node helpers(const Object *object);

    const Snapshot &snapshot_;
    Premises premises_;
    bool with_excuses_;
    Objects objects_;
    Graph graph_;
    Groups groups_;
    OtherCalls other_calls_{objects_, graph_};
    Locks locks_;
    Messages messages_;
    std::optional<std::vector<std::pair<int, ObjectId>>>
        group_collectives_;                                            // rank and key, ascending
    std::vector<Node> of_waits_, of_dependencies_, awaited_, excuses_; // scratch
    Standing standing_{};                                              // of the last stretch
    std::vector<Stretch> stretches_;
    std::vector<DependencyStanding> dependencies_;
    std::vector<std::pair<int, Node>> mismatched_;
    std::map<ObjectId, bool> slow_within_;
    std::vector<Node> last_awaited_;
    Node last_awaited_node_;
    std::vector<Node> dead_;
    std::optional<Node> any_dead_, any_rank_at_all_;
    std::pair<int, const Wait *> last_asked_{};
    Node last_may_complete_ = 0;
};

} // namespace exeunt::watch::analysis
