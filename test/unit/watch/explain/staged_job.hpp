// A job posed by hand, with its findings, for testing what the report says of it.
#pragma once

#include "watch/explain/compose.hpp"
#include "watch/snapshot_draft.hpp"

#include <functional>

namespace exeunt::unit {

// A site's key is its line in solver.c. Object `id` is "window id" from 10 and
// "communicator id" from 100, and was made at line `id`.
struct StagedJob {
    static constexpr watch::ObjectId first_window = 10;
    static constexpr watch::ObjectId first_communicator = 100;

    // Every rank is running.
    explicit StagedJob(int ranks, watch::Verdict verdict = watch::Verdict::deadlock);

    // These block the rank, and count it among the culprits unless there is no verdict.
    watch::Wait &block(int rank, watch::CallName call, watch::SiteKey line);
    void collective(int rank, watch::CallName call, watch::SiteKey line, watch::ObjectId object);
    void receive(int rank, watch::SiteKey line, int from, int tag = 0);
    void await_receives(int rank, watch::SiteKey line, const std::vector<int> &from);

    // Makes ranks `first` to `last` members of the object.
    void share(watch::ObjectId object, int first, int last);

    [[nodiscard]] std::vector<watch::RankDetail> details() const;
    [[nodiscard]] report::Report report() const;
    [[nodiscard]] std::string text() const { return to_text(report()); }

    SnapshotDraft snapshot;
    watch::Findings findings;
    watch::Outcome outcome = watch::Outcome::ends;
    std::function<void(watch::RankDetail &)> amend_detail = [](watch::RankDetail &) {};
};

symbolize::SourceFrame frame_at(int line, const char *function = "main");

// Rank 0 frees a window at line 41, while the rest wait in MPI_Allgather at line 97.
StagedJob lone_free(int ranks);

// Each rank receives from the next.
StagedJob ring(int ranks);

// Each rank of a square grid waits for its neighbours.
StagedJob halo(int side);

// Each pair of ranks shares two communicators, and they wait in barriers on different ones.
StagedJob crossed_pairs(int ranks);

} // namespace exeunt::unit
