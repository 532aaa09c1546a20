#include "watch/analysis/finalize.hpp"

namespace exeunt::watch::analysis {

bool is_finalizing(const RankState &rank) {
    if (rank.has_session || rank.is_limited(LimitScope::rank) || rank.waits.size() != 1)
        return false;
    const std::vector<Dependency> &dependencies = rank.waits[0].dependencies;
    return dependencies.size() == 1 && dependencies[0].object == finalize_barrier_id;
}

bool keeps_finalize_waiting(const RankState &rank) {
    const auto barrier = std::ranges::find(rank.objects, finalize_barrier_id, &ObjectState::id);
    return !rank.has_session && barrier != rank.objects.end() && barrier->entered == 0;
}

bool can_be_cancelled(const Wait &wait, const Dependency &dependency) {
    return wait.on_requests && dependency.kind != DependencyKind::collective;
}

} // namespace exeunt::watch::analysis
