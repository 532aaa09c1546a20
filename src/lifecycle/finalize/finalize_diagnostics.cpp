#include "lifecycle/finalize/finalize_diagnostics.hpp"

#include "lifecycle/notices.hpp"
#include "util/job.hpp"
#include "watch/capture/capture.hpp"
#include "watch/capture/describe.hpp"
#include "watch/explain/compose.hpp"
#include "watch/schema/wire.hpp"

#include <algorithm>

namespace exeunt::lifecycle {
namespace {

using report::Notice;
using watch::wire::decode;
using watch::wire::encode;

// Past this many wordings of one topic, further ranks are only listed.
constexpr std::ptrdiff_t most_wordings = 4;

// Rank 0 holds the recent collectives of this many ranks at most.
constexpr int most_ranks_compared = 4096;

constexpr std::string_view overflow_headline = "other ranks have more of the same kind";

void merge(Notices &all, Notice notice) {
    const auto same_words = [&](const Notice &other) {
        return std::tie(other.topic, other.headline, other.details) ==
               std::tie(notice.topic, notice.headline, notice.details);
    };
    if (std::ranges::none_of(all, same_words) &&
        std::ranges::count(all, notice.topic, &Notice::topic) >= most_wordings)
        notice = {notice.severity, notice.topic, std::string(overflow_headline), {}, {},
                  notice.ranks};
    const auto twin = std::ranges::find_if(all, same_words);
    if (twin == all.end())
        all.push_back(std::move(notice));
    else
        twin->ranks.insert(twin->ranks.end(), notice.ranks.begin(), notice.ranks.end());
}

watch::RankState own_collectives() {
    watch::RankState state = watch::capture_world_objects();
    state.rank = job().rank;
    state.run_state = watch::RunState::running;
    return state;
}

void answer_rank_0(EngineOps &ops) {
    ops.send(0, encode(own_collectives()));
    if (const auto object = decode<watch::ObjectId>(ops.receive(0)).value_or(watch::no_object);
        object != watch::no_object)
        ops.send(0, encode(watch::describe_rank(object)));
}

// A member that has forgotten the object may have had a limit on it.
bool is_listed_by_all(const watch::Snapshot &snapshot, watch::ObjectId id) {
    int listed = 0;
    for (const int rank : snapshot.ranks())
        for (const watch::ObjectState &object : snapshot.common(rank).objects)
            if (object.id == id && ++listed == object.size) return true;
    return false;
}

bool speaks_for_a_side(const watch::Divergence &divergence, int rank) {
    constexpr std::size_t most_sides = 8;
    const auto sides =
        std::span(divergence.sides).first(std::min(divergence.sides.size(), most_sides));
    return std::ranges::any_of(sides, [&](const auto &side) { return side.ranks.at(0) == rank; });
}

} // namespace

void publish_once_for_the_job(EngineOps &ops, Notices notices) {
    if (std::ranges::any_of(
            notices, [](const Notice &one) { return one.severity != report::Severity::note; }))
        job().had_warning = true;
    // A binomial tree.
    for (int distance = 1; distance < job().ranks; distance *= 2) {
        if ((job().rank & distance) != 0) return ops.send(job().rank - distance, encode(notices));
        if (job().rank + distance >= job().ranks) continue;
        for (Notice &notice :
             decode<Notices>(ops.receive(job().rank + distance)).value_or(Notices{}))
            merge(notices, std::move(notice));
    }
    for (Notice &notice : notices) {
        std::ranges::sort(notice.ranks);
        notice.ranks.erase(std::unique(notice.ranks.begin(), notice.ranks.end()),
                           notice.ranks.end());
        report::publish(notice);
    }
}

void warn_of_divergence(EngineOps &ops, Site finalize, bool any_limited) {
    if (!any_limited) job().had_warning = true;
    const int compared = std::min(job().ranks.get(), most_ranks_compared);
    if (job().rank >= compared) return;
    if (job().rank > 0) return answer_rank_0(ops);

    watch::Snapshot snapshot;
    snapshot.append(own_collectives());
    for (int rank = 1; rank < compared; rank++)
        snapshot.append(decode<watch::RankState>(ops.receive(rank)).value_or(watch::RankState{}));
    auto divergence = watch::first_divergence(snapshot, true);
    if (any_limited && divergence && !is_listed_by_all(snapshot, divergence->object))
        divergence.reset();

    std::vector<watch::RankDetail> details;
    if (divergence) details.push_back(watch::describe_rank(divergence->object));
    for (int rank = 1; rank < compared; rank++) {
        const bool wanted = divergence && speaks_for_a_side(*divergence, rank);
        ops.send(rank, encode(wanted ? divergence->object : watch::no_object));
        if (!wanted) continue;
        if (auto detail = decode<watch::RankDetail>(ops.receive(rank))) details.push_back(*detail);
    }
    if (any_limited && !divergence) return;
    job().had_warning = true;
    report::publish(
        divergence
            ? watch::compose_warning(*divergence, details)
            : Notice{report::Severity::warning,
                     "mismatch",
                     call_at(finalize) + " found that ranks differed in some collective",
                     {"its communicator, window or file was freed too long ago to say which"}});
}

} // namespace exeunt::lifecycle
