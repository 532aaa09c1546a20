#include "watch/analysis/analysis.hpp"

#include "watch/analysis/blame.hpp"
#include "watch/analysis/divergence.hpp"
#include "watch/analysis/finalize.hpp"
#include "watch/analysis/graph/graph_builder.hpp"
#include "watch/analysis/graph/waits_for.hpp"
#include "watch/analysis/interval.hpp"
#include "watch/analysis/mismatch.hpp"
#include "watch/analysis/network.hpp"

#include <algorithm>

namespace exeunt::watch {
namespace {

using namespace analysis;
using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// A blocked thread is settled once the engine has had this much CPU time in it, since the engine
// has then seen every message that had arrived. If the snapshots are close, a tenth of their gap
// will do.
constexpr nanoseconds settling_cpu = 20ms;
constexpr int settling_share = 10;

// Other threads are at work if they use this share of a core, and more than a timer's wake-ups do.
constexpr int working_share = 100;
constexpr nanoseconds least_working_cpu = 1ms;

// 100 MB/s: a send may still be copying itself into a buffer until it has had this long.
constexpr std::int64_t slowest_bytes_per_ms = 100'000;

std::uint64_t count(nanoseconds time) {
    return static_cast<std::uint64_t>(std::max(time, 1ns).count());
}

void doubt_small_sends(Premises &premises, const Snapshot &before, const Snapshot &after) {
    if (after.nodes() == 1) return;
    premises.least_unbuffered = unbuffered_between_nodes;
    premises.network_idle = with_idle_network(before, after);
}

bool any_unreachable(const Snapshot &snapshot) {
    return std::ranges::any_of(snapshot.commons(), [](const auto &rank) {
        return rank.run_state == RunState::unreachable;
    });
}

struct Evidence {
    Premises premises;
    std::optional<std::uint64_t> settling_cpu_ns; // none: every unchanged rank is settled
    std::optional<std::uint64_t> working_cpu_ns;  // none: look for no stall
};

class Analysis {
public:
    Analysis(const Snapshot &before, const Snapshot &after, const Evidence &evidence)
        : after_(after), ranks_(after.size()),
          builder_(after, evidence.premises, evidence.working_cpu_ns.has_value()),
          graph_(builder_.graph()), proof_(ranks_, graph_.always()),
          awaited_(ranks_, graph_.never()), excuse_(ranks_, graph_.always()), settled_(ranks_),
          unexplained_(ranks_), stuck_(ranks_) {
        for (int rank = 0; rank < after.size();) {
            const Interval interval(before, after, rank);
            if (interval.after.run_state == RunState::blocked)
                add_blocked(rank, interval, evidence);
            else
                add_others(rank, interval, evidence);
            partial_ = partial_ || interval.before.run_state == RunState::unreachable;
            rank = interval.end;
        }
    }

    [[nodiscard]] bool partial() const { return partial_; }

    Verdict prove() {
        if (partial_) return Verdict::none;
        Flags can_move = graph_.solve(proof_, Graph::Rule::strict);
        mismatches_ = find_mismatches(after_, builder_.objects(), settled_, can_move);
        if (mismatches_.ranks.empty()) {
            if (!mark_stuck(can_move))
                return prove_beside_threads() ? Verdict::deadlock : Verdict::none;
            // One side of a mismatch may have returned from its call, and be stuck in a later one.
            const bool ran_ahead =
                std::ranges::any_of(builder_.mismatched(), [&](const auto &wait) {
                    return stuck_[wait.first] != 0 && can_move[wait.second] == 0;
                });
            return ran_ahead ? Verdict::mismatch : Verdict::deadlock;
        }

        for (const int rank : mismatches_.ranks) {
            const RankState &state = after_.common(rank);
            if (!state.may_act_unseen() && state.waits.size() == 1) proof_[rank] = graph_.never();
        }
        mark_stuck(graph_.solve(proof_, Graph::Rule::strict));
        for (const int rank : mismatches_.ranks) stuck_[rank] = 1;
        return Verdict::mismatch;
    }

    Verdict find_stall() {
        // A wait may depend on members that do not list its object, because they gave no answer or
        // have yet to create it. If any rank that could be such a member works, the wait is
        // excused.
        const bool hidden_at_work =
            any_unwatched_ || (!partial_ && std::ranges::count(excuse_, graph_.always()) > 0);
        if (hidden_at_work) {
            for (const int rank : waiting_for_hidden_) excuse_[rank] = graph_.always();
        }
        const Flags excused = graph_.solve(excuse_, Graph::Rule::any_edge);
        return mark_stuck(excused) ? Verdict::stall : Verdict::none;
    }

    void explain(Findings &findings) {
        findings.culprits = !mismatches_.ranks.empty()
                                ? mismatches_.culprits
                                : find_culprits(after_, graph_, awaited_, stuck_);
        findings.stuck = ranks_in(stuck_);
        findings.divergence = find_divergence(builder_.objects(), false, interest(findings));
        if (findings.verdict == Verdict::stall && !findings.divergence &&
            !any_is_limited(findings.stuck)) {
            std::ranges::copy_if(findings.stuck, std::back_inserter(findings.engine_suspects),
                                 [&](int rank) { return unexplained_[rank] != 0; });
        }
        findings.waits = list_awaited(builder_, awaited_, stuck_);
    }

private:
    void add_others(int first, const Interval &interval, const Evidence &evidence) {
        const RankState &before = interval.before;
        const RankState &after = interval.after;
        const bool unreachable = after.run_state == RunState::unreachable;
        partial_ = partial_ || unreachable;
        any_unwatched_ = any_unwatched_ || after.run_state == RunState::unwatched;
        // The last steps of one that has only just exited may not have arrived yet. Those of a dead
        // one are not listed, so a waiter that has not had its chance may hold them unseen.
        const bool gone = after.run_state == RunState::exited &&
                          before.run_state == RunState::exited &&
                          (!after.died || evidence.premises.waiters_are_settled);
        for (int rank = first; rank < interval.end; ++rank) {
            if (unreachable) excuse_[rank] = graph_.never();
            if (gone || (before.dormant && after.dormant && !interval.may_act_unseen(rank)))
                proof_[rank] = excuse_[rank] = graph_.never();
        }
    }

    void add_blocked(int first, const Interval &interval, const Evidence &evidence) {
        for (int rank = first; rank < interval.end; ++rank) {
            const Standing standing = builder_.standing(rank);
            awaited_[rank] = standing.awaited;
            if (!interval.is_unchanged(rank)) continue;
            const auto &settling = evidence.settling_cpu_ns;
            if (!settling || interval.is_settled(rank, *settling)) {
                if (!interval.may_act_unseen(rank))
                    proof_[rank] = standing.proof;
                else if (!interval.after.is_limited(LimitScope::rank))
                    beside_threads_.emplace_back(rank, builder_.proof_beside_threads(rank));
                if (interval.finalizes) finalizing_.push_back(rank);
                settled_[rank] = 1;
            }
            if (!evidence.working_cpu_ns) continue;
            if (!interval.others_work(rank, *evidence.working_cpu_ns))
                excuse_[rank] = standing.excuse;
            if (standing.hidden) waiting_for_hidden_.push_back(rank);
            unexplained_[rank] = standing.explained ? 0 : 1;
        }
    }

    // Suppose that the ranks in finalize never move. If another rank then never gets there, they
    // indeed never do, whatever threads either has.
    bool prove_beside_threads() {
        if (finalizing_.empty() && beside_threads_.empty()) return false;
        Edges edges = proof_;
        for (const auto &[state, count] : after_.runs())
            if (state.has_session && state.run_state == RunState::blocked)
                std::fill_n(edges.begin() + state.rank, count, graph_.always());
        for (const int rank : finalizing_) edges[rank] = graph_.never();
        const Flags holds = graph_.solve(edges, Graph::Rule::strict);
        Flags can_end = holds;
        for (const auto &[rank, proof] : beside_threads_)
            if (holds[proof] == 0 && keeps_finalize_waiting(after_.common(rank))) can_end[rank] = 0;
        for (const int rank : after_.ranks()) {
            const RankState &state = after_.common(rank);
            if (can_end[rank] == 0 && state.run_state == RunState::blocked &&
                keeps_finalize_waiting(state))
                return mark_stuck(can_end);
        }
        return false;
    }

    bool mark_stuck(const Flags &free_to_go) {
        bool any = false;
        for (const AlikeRanks &run : after_.runs()) {
            if (run.common.run_state != RunState::blocked) continue;
            for (const int rank : run.ranks()) {
                if (free_to_go[rank] != 0) continue;
                stuck_[rank] = 1;
                any = true;
            }
        }
        return any;
    }

    // What withholds a proof may also be what the watch fails to see, so the engine is not blamed.
    [[nodiscard]] bool any_is_limited(const std::vector<int> &ranks) const {
        return std::ranges::any_of(after_.commons_of(ranks), &RankState::may_act_unseen);
    }

    // Ranks the objects by how likely a divergence on each is to be the cause of the hang.
    [[nodiscard]] Flags interest(const Findings &findings) const {
        enum : std::uint8_t { waited_on = 1, mismatched };
        const Objects &objects = builder_.objects();
        Flags interest(objects.all().size());
        for (const RankState *state : after_.commons_of(findings.stuck)) {
            for (const Wait &wait : state->waits) {
                for (const Dependency &dependency : wait.dependencies) {
                    const Object *object = objects.find(dependency.object, state->rank);
                    if (object != nullptr) interest[object->index] = waited_on;
                }
            }
        }
        for (const Object *object : mismatches_.objects) interest[object->index] = mismatched;
        return interest;
    }

    const Snapshot &after_;
    std::size_t ranks_;
    WaitForGraphBuilder builder_;
    const Graph &graph_;
    Edges proof_;
    Edges awaited_;
    Edges excuse_;
    Flags settled_;
    Flags unexplained_;
    Flags stuck_;
    std::vector<int> waiting_for_hidden_;
    std::vector<int> finalizing_;
    std::vector<std::pair<int, Node>> beside_threads_; // a rank, and its wait's proof
    Mismatches mismatches_;
    bool partial_ = false;
    bool any_unwatched_ = false;
};

Evidence evidence_for(const Snapshot &before, const Snapshot &after,
                      const AnalysisOptions &options) {
    const nanoseconds apart = options.apart;
    Evidence evidence;
    evidence.premises.waiters_are_settled = !options.rules_only;
    if (!options.rules_only) {
        doubt_small_sends(evidence.premises, before, after);
        evidence.premises.most_unbuffered = options.apart.count() * slowest_bytes_per_ms - 1;
        evidence.settling_cpu_ns = count(std::min(settling_cpu, apart / settling_share));
    }
    if (options.find_stall) {
        evidence.working_cpu_ns = count(std::max(least_working_cpu, apart / working_share));
    }
    return evidence;
}

bool any_can_defer(const Snapshot &snapshot) {
    return std::ranges::any_of(snapshot.commons(), [](const RankState &rank) {
        return std::ranges::any_of(rank.waits, &Wait::can_defer);
    });
}

} // namespace

Findings analyse(const Snapshot &before, const Snapshot &after, const AnalysisOptions &options) {
    Findings findings;
    if (before.size() != after.size()) {
        findings.partial = any_unreachable(after);
        return findings;
    }
    Analysis analysis(before, after, evidence_for(before, after, options));
    findings.partial = analysis.partial();
    findings.verdict = analysis.prove();
    if (findings.verdict == Verdict::none && options.find_stall) {
        findings.verdict = analysis.find_stall();
    }
    if (findings.verdict != Verdict::none) analysis.explain(findings);
    return findings;
}

bool looks_deadlocked(const Snapshot &snapshot) {
    Evidence evidence; // a free that can be put off is judged by the rules alone
    if (!any_can_defer(snapshot)) doubt_small_sends(evidence.premises, snapshot, snapshot);
    return Analysis(snapshot, snapshot, evidence).prove() != Verdict::none;
}

std::optional<Divergence> first_divergence(const Snapshot &snapshot, bool at_end) {
    return find_divergence(Objects(snapshot), at_end, {});
}

WaitsFor waits_for(const Snapshot &snapshot) {
    WaitForGraphBuilder builder(snapshot, {}, false);
    Edges awaited(snapshot.size(), builder.graph().never());
    Flags blocked(awaited.size());
    for (const int rank : snapshot.ranks()) {
        if (snapshot.common(rank).run_state != RunState::blocked) continue;
        awaited[rank] = builder.standing(rank).awaited;
        blocked[rank] = 1;
    }
    return list_awaited(builder, awaited, blocked);
}

} // namespace exeunt::watch
