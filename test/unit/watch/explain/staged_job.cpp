#include "watch/explain/staged_job.hpp"

#include <algorithm>

namespace exeunt::unit {

using namespace watch;

namespace {

Kind kind_of(ObjectId id) {
    const bool window = id >= StagedJob::first_window && id < StagedJob::first_communicator;
    return window ? Kind::window : Kind::comm;
}

ObjectDetail detail_of(ObjectId id) {
    if (id < StagedJob::first_window) return {id, id == world_id ? "MPI_COMM_WORLD" : "", {}};
    return {id,
            std::string(noun(kind_of(id))) + " " + std::to_string(id),
            {kind_of(id) == Kind::window ? "MPI_Win_allocate" : "MPI_Comm_split",
             frame_at(static_cast<int>(id))}};
}

Dependency message_from(int from, int tag) {
    return {.kind = DependencyKind::receive,
            .object = world_id,
            .peer = from,
            .tag = tag,
            .ordinal = 1};
}

} // namespace

symbolize::SourceFrame frame_at(int line, const char *function) {
    return {function, "/home/ada/src/solver.c", line, "/home/ada/solver", 0};
}

StagedJob::StagedJob(int ranks, Verdict verdict) {
    findings.verdict = verdict;
    snapshot.ranks.resize(ranks);
    for (int rank = 0; rank < ranks; rank++) {
        snapshot.ranks[rank].rank = rank;
        snapshot.ranks[rank].run_state = RunState::running;
    }
    share(world_id, 0, ranks - 1);
}

void StagedJob::share(ObjectId object, int first, int last) {
    for (int rank = first; rank <= last; rank++)
        snapshot.ranks[rank].objects.push_back({object, kind_of(object), last - first + 1});
}

Wait &StagedJob::block(int rank, CallName call, SiteKey line) {
    RankState &state = snapshot.ranks[rank];
    if (findings.verdict != Verdict::none && state.waits.empty()) {
        findings.stuck.insert(std::ranges::upper_bound(findings.stuck, rank), rank);
        findings.culprits.insert(std::ranges::upper_bound(findings.culprits, rank), rank);
    }
    state.run_state = RunState::blocked;
    return state.waits.emplace_back(Wait{call, line});
}

void StagedJob::collective(int rank, CallName call, SiteKey line, ObjectId object) {
    ObjectState &state = *std::ranges::find(snapshot.ranks[rank].objects, object, &ObjectState::id);
    state.recent.push_back({call, no_root, {}, 0, line});
    block(rank, call, line).dependencies = {
        {.kind = DependencyKind::collective, .object = object, .ordinal = ++state.entered}};
}

void StagedJob::receive(int rank, SiteKey line, int from, int tag) {
    block(rank, "MPI_Recv", line).dependencies = {message_from(from, tag)};
}

void StagedJob::await_receives(int rank, SiteKey line, const std::vector<int> &from) {
    Wait &wait = block(rank, "MPI_Waitall", line);
    for (const int peer : from) {
        wait.dependencies.push_back(message_from(peer, 0));
        wait.dependencies.back().begun_by = "MPI_Irecv";
        wait.dependencies.back().begun_at = line - 1;
    }
}

std::vector<RankDetail> StagedJob::details() const {
    std::vector<RankDetail> all;
    for (const int rank : ranks_to_describe(snapshot, findings)) {
        RankDetail &detail = all.emplace_back();
        detail.rank = rank;
        detail.pid = 5000 + rank;
        detail.locality = {"node0", 0, rank % 128, 1, 128};
        detail.waits.resize(snapshot.ranks[rank].waits.size());
        for (int line = 1; line < 100; line++)
            detail.sites.push_back({SiteKey(line), frame_at(line)});
        for (const ObjectState &object : snapshot.ranks[rank].objects)
            detail.objects.push_back(detail_of(object.id));
        amend_detail(detail);
    }
    return all;
}

report::Report StagedJob::report() const {
    return compose(snapshot, findings, details(), outcome, std::chrono::seconds(30));
}

StagedJob lone_free(int ranks) {
    StagedJob job(ranks);
    job.share(StagedJob::first_window, 0, ranks - 1);
    job.collective(0, "MPI_Win_free", 41, StagedJob::first_window);
    for (int rank = 1; rank < ranks; rank++) job.collective(rank, "MPI_Allgather", 97, world_id);
    return job;
}

StagedJob ring(int ranks) {
    StagedJob job(ranks);
    for (int rank = 0; rank < ranks; rank++) job.receive(rank, 20, (rank + 1) % ranks);
    return job;
}

StagedJob halo(int side) {
    StagedJob job(side * side);
    for (int rank = 0; rank < side * side; rank++) {
        std::vector<int> neighbours;
        if (rank >= side) neighbours.push_back(rank - side);
        if (rank % side > 0) neighbours.push_back(rank - 1);
        if (rank % side < side - 1) neighbours.push_back(rank + 1);
        if (rank < side * (side - 1)) neighbours.push_back(rank + side);
        job.await_receives(rank, 31, neighbours);
    }
    return job;
}

StagedJob crossed_pairs(int ranks) {
    StagedJob job(ranks);
    for (int rank = 0; rank < ranks; rank++) {
        const ObjectId own = StagedJob::first_communicator + rank;
        job.share(own, rank - rank % 2, rank - rank % 2 + 1);
        job.collective(rank, "MPI_Barrier", 50, own);
    }
    return job;
}

} // namespace exeunt::unit
