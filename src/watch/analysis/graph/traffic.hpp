// How many messages are under way from one rank to another: what the sender's ledger has counted,
// less the receiver's. The answers are good only while both ends stand still.
#pragma once

#include "watch/analysis/buckets.hpp"
#include "watch/schema/key_sketch.hpp"
#include "watch/schema/snapshot.hpp"

#include <map>

namespace exeunt::watch::analysis {

// More messages than any dependency asks for, and small enough to add up.
constexpr std::int64_t unbounded = std::int64_t{1} << 32;

struct Bounds {
    std::int64_t least = 0;
    std::int64_t most = 0;

    void operator+=(const Bounds &more) {
        least += more.least;
        most += more.most;
    }
};

class Traffic {
public:
    explicit Traffic(const Snapshot &snapshot) : snapshot_(snapshot) {}

    // Those with the object, tag and cell of `pattern`.
    Bounds under_way(int sender, int receiver, const Dependency &pattern);

    // The ranks whose ledgers name this one.
    std::span<const int> senders_to(int receiver);

    // The messages that all ranks have begun to it, and it has not received.
    std::int64_t backlog(int receiver);

private:
    class End;
    // The messages of one pair whose keys are in a shared line at either end.
    struct Residue {
        std::int64_t total = 0;
        bool has_sketch = true;
        KeySketch cells = {};
    };

    End end_of(int rank, int peer, bool sends);
    static Residue residue_of(const End &from, const End &to);
    Bounds in_residue(const End &from, const End &to, const Dependency &pattern);

    const Snapshot &snapshot_;
    Buckets<const LedgerLine *> lines_; // by run, then by peer, object and tag
    Buckets<int> senders_;
    std::map<std::pair<int, int>, Residue> residues_;
    std::vector<std::int64_t> backlogs_; // by rank
};

} // namespace exeunt::watch::analysis
