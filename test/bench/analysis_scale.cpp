// Times the analysis and its report on synthetic snapshots: analysis-scale [RANKS]
#include "watch/analysis/snapshot_builder.hpp"
#include "watch/explain/compose.hpp"

#include <malloc.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <ctime>

using namespace exeunt;
using namespace exeunt::unit;
using namespace std::chrono_literals;

namespace {

constexpr int rounds = 3; // the best one counts
constexpr int team_size = 4;
constexpr ObjectId freed_window = 3;

// Rank 0 frees a window while the rest wait in a collective.
void one_straggler(JobBuilder &job, int ranks) {
    for (int rank = 0; rank < ranks; ++rank) {
        job.join(rank, freed_window, ranks, Kind::window);
        if (rank == 0) job.block_in(rank, {"MPI_Win_free"}, freed_window);
        if (rank != 0) job.block_in(rank, {"MPI_Allgather"});
    }
}

// After some rounds of passing a message on, every rank receives first.
void long_ring(JobBuilder &job, int ranks) {
    for (int rank = 0; rank < ranks; ++rank) {
        const int left = (rank + ranks - 1) % ranks;
        job[rank].ledger = {{world_id, left, 0, 0, 7}, {world_id, (rank + 1) % ranks, 0, 7, 0}};
        job.block(rank, {receive_from(left)}, "MPI_Recv");
    }
}

// Each rank is in a row and a column of four. The last of each row waits in its column, for the
// first ranks of the next row.
void many_communicators(JobBuilder &job, int ranks) {
    for (int rank = 0; rank < ranks; ++rank) {
        const ObjectId row = mix(1, rank / team_size);
        const ObjectId column = mix(2, (rank + 1) % ranks / team_size);
        job.join(rank, row, team_size);
        job.join(rank, column, team_size);
        job.block_in(rank, {"MPI_Allreduce"}, rank % team_size == team_size - 1 ? column : row);
    }
}

void one_mismatch(JobBuilder &job, int ranks) {
    for (int rank = 0; rank < ranks; ++rank) {
        job.block_in(rank, {rank == ranks / 2 ? "MPI_Barrier" : "MPI_Allreduce"});
    }
}

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

bool measure(const char *name, void (*write)(JobBuilder &, int), int ranks, Verdict expected) {
    malloc_trim(0); // or the last case's freed blocks would scatter this one
    JobBuilder job(ranks);
    write(job, ranks);
    const Snapshot before = job.snapshot;
    const Snapshot after = job.snapshot;
    double best_total = 0;
    double its_analysis = 0;
    for (int round = 0; round < rounds; ++round) {
        const double start = cpu_seconds();
        const Findings findings = analyse(before, after, {.apart = 1s});
        const double analysis = cpu_seconds() - start;
        const bool any_described = !ranks_to_describe(after, findings).empty();
        const std::string text = to_text(compose(after, findings, {}, Outcome::ends, 1s));
        const double total = cpu_seconds() - start;
        if (findings.verdict != expected || std::ssize(findings.stuck) != ranks || !any_described) {
            std::printf("%s: wrong findings\n%s", name, text.c_str());
            return false;
        }
        if (round > 0 && total >= best_total) continue;
        best_total = total;
        its_analysis = analysis;
    }
    std::printf("%-20s %9.3f %9.3f %9.3f\n", name, its_analysis, best_total - its_analysis,
                best_total);
    return true;
}

} // namespace

int main(int argc, char **argv) {
    constexpr int most_ranks = 4'000'000; // about 1.5 kB each
    int ranks = 0;
    const std::string_view given = argc > 1 ? argv[1] : "1000000";
    const auto [end, error] = std::from_chars(given.begin(), given.end(), ranks);
    if (argc > 2 || error != std::errc() || end != given.end() || ranks < 2 * team_size ||
        ranks > most_ranks || ranks % team_size != 0) {
        std::fprintf(stderr, "usage: analysis-scale [RANKS], a multiple of %d from %d to %d\n",
                     team_size, 2 * team_size, most_ranks);
        return 2;
    }
    std::printf("%d ranks, CPU seconds, best of %d\n%-20s %9s %9s %9s\n", ranks, rounds, "snapshot",
                "analysis", "report", "total");
    const bool right =
        measure("one straggler", one_straggler, ranks, Verdict::deadlock) &&
        measure("long ring", long_ring, ranks, Verdict::deadlock) &&
        measure("many communicators", many_communicators, ranks, Verdict::deadlock) &&
        measure("one mismatch", one_mismatch, ranks, Verdict::mismatch);
    return right ? 0 : 1;
}
