// Threads of one rank that used one communicator at once, so that ranks may pair their calls
// differently.
#include "report/wording.hpp"
#include "watch/explain/summary.hpp"

#include <algorithm>

namespace exeunt::watch::explain {
namespace {

// A wait for a nonblocking collective is left out: threads may wait for those in any order.
ObjectId collective_object(const Wait &wait) {
    if (wait.dependencies.empty()) return no_object;
    const Dependency &own = wait.dependencies.front();
    return own.kind == DependencyKind::collective && own.begun_by.empty() ? own.object : no_object;
}

ObjectId contested_object(const RankState &state) {
    for (const Wait &wait : state.waits)
        if (const ObjectId object = collective_object(wait);
            object != no_object && std::ranges::count(state.waits, object, collective_object) > 1)
            return object;
    return no_object;
}

bool waits_on_raced_object(const RankState &state) {
    return std::ranges::any_of(state.limits, [&](const ProofLimit &limit) {
        return limit.reason == LimitReason::racing_constructors &&
               std::ranges::any_of(state.waits, [&](const Wait &wait) {
                   return std::ranges::count(wait.dependencies, limit.on.object,
                                             &Dependency::object) > 0;
               });
    });
}

} // namespace

bool threads_raced(const ReportInput &input) {
    return std::ranges::any_of(
        input.snapshot.commons_of(input.findings.stuck), [](const RankState *state) {
            return contested_object(*state) != no_object || waits_on_raced_object(*state);
        });
}

std::string racing_threads_hint(const ReportInput &input, Names &names) {
    if (!threads_raced(input)) return {};
    ObjectId first = no_object;
    std::vector<int> ranks;
    for (const int rank : input.findings.stuck) {
        const ObjectId object = contested_object(input.snapshot.common(rank));
        if (first == no_object) first = object;
        if (object != no_object && object == first) ranks.push_back(rank);
    }
    if (ranks.empty()) return {};
    return "on " + to_text(report::RankSet::of(ranks)) + ", two threads are in collectives on " +
           names.mention(first, "one object") + " at once, so ranks may pair them differently";
}

} // namespace exeunt::watch::explain
