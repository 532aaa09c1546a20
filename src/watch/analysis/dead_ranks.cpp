// Waits on ranks that have died. Such a rank lists no objects and no messages, so the counts that
// other proofs rest on are missing. Time takes their place: all that it sent has long arrived.
#include "watch/analysis/graph/graph_builder.hpp"

#include <numeric>

namespace exeunt::watch::analysis {
namespace {

// The survivors of a collective may have yet to connect to each other. They are given the time
// that these bytes take, which is two seconds.
constexpr std::int64_t bytes_per_setup = 200'000'000;

} // namespace

// The dead rank may have done its part, so the others must have had the time to do theirs.
bool WaitForGraphBuilder::could_have_finished(int rank, const Dependency &dependency,
                                              const Object &object) const {
    const ObjectState *own = objects_.view_of(object, rank);
    const CollectiveArgs *call = own != nullptr ? args_at(*own, dependency.ordinal) : nullptr;
    if (call == nullptr || dependency.runs_user_code) return false;
    // Without a size, only a collective that nobody leaves early is known to have little left to
    // do.
    if (call->bytes == 0 && dependency.sync != SyncKind::everyone) return false;
    return premises_.most_unbuffered >= bytes_per_setup &&
           call->bytes <= (premises_.most_unbuffered - bytes_per_setup) / object.size;
}

void WaitForGraphBuilder::add_dead_ranks(Standing &standing, int rank, const Dependency &dependency,
                                         const Object *object) {
    const bool receives = dependency.kind == DependencyKind::receive;
    const bool collective = dependency.kind == DependencyKind::collective;
    if (!collective && dependency.kind != DependencyKind::lock && is_rank(dependency.peer)) {
        if (!snapshot_.ranks[dependency.peer].died) return;
        const bool sends =
            dependency.kind == DependencyKind::send &&
            (dependency.sync != SyncKind::loose ||
             !may_be_buffered(dependency.bytes, 0, may_be_slow_between(rank, dependency.peer)));
        standing = matched(receives || sends ? Match::lacking : Match::unclear, dependency.peer);
        return;
    }
    if (object == nullptr || object->complete() ||
        object->size - object->listed > std::ssize(dead_))
        return;

    if (!any_dead_and_any_rank_) {
        std::vector<Node> all(snapshot_.ranks.size());
        std::iota(all.begin(), all.end(), 0);
        any_dead_and_any_rank_ = {graph_.any_of(dead_), graph_.any_of(all)};
    }
    const auto [any_dead, any_rank_at_all] = *any_dead_and_any_rank_;
    standing.awaited = graph_.any_of(std::array{standing.awaited, any_dead});
    standing.explained = true;
    // The members that do not list the object are not known, so no rank at all may be able to move.
    if (receives ? messages_.match_receive(rank, dependency) == Match::lacking
                 : collective && could_have_finished(rank, dependency, *object))
        standing.proof = graph_.all_of(std::array{standing.proof, any_rank_at_all});
}

} // namespace exeunt::watch::analysis
