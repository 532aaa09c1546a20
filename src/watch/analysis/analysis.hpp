// From snapshots to findings. Pure, and linear in the size of the snapshots.
#pragma once

#include "watch/schema/snapshot.hpp"

#include <chrono>
#include <optional>
#include <span>

namespace exeunt::watch {

// Stands for a collective that a rank entered, and is too far past to remember.
constexpr CallName forgotten_call = "a collective";

// The earliest collective of one object on which its members differ.
struct Divergence {
    struct Side {
        CollectiveArgs args; // no call: these ranks never entered it
        std::vector<int> ranks;
    };
    ObjectId object = no_object;
    std::uint64_t ordinal = 0;
    bool forgotten = false; // it lies at or before `ordinal`, past what ranks remember
    // The side with the fewest ranks comes first. If `forgotten`, the ranks of a side share a
    // digest, and its `args` are those of the oldest call that they remember.
    std::vector<Side> sides;
};

enum class Verdict : std::uint8_t { none, stall, deadlock, mismatch };

// How one dependency of a wait stands. A report lists them in this order.
enum class Prospect : std::uint8_t {
    held,       // it is incomplete, and needs a step from a rank that is stuck
    open,       // it needs a rank that can move, or nothing is known of it
    maybe_done, // it has no known partner, but may be complete all the same
    matched,    // its partners have done their part, while another of the wait lacks one
};

// Whom each wait of a snapshot is still waiting for. Where several ranks wait for any member of
// one communicator, the set that they share has them in it too.
struct WaitsFor {
    struct Set {
        std::vector<int> ranks;   // ascending
        bool is_relative = false; // they are distances from each rank that has this set
    };
    std::vector<Set> sets;             // shared, so a collective costs one
    std::vector<std::uint32_t> set_of; // by rank: an index into `sets`, where 0 is the empty set
    bool abridged = false; // some sets were cut short, since in full they would be quadratic
    std::vector<Prospect> prospects;           // of each dependency of each wait of a rank
    std::vector<std::uint32_t> first_prospect; // by rank: an index that alike ranks may share

    // Ascending.
    [[nodiscard]] std::vector<int> awaited_by(int rank) const;
    // Ascending: all that any of these ranks waits for. A set that many share is read once.
    [[nodiscard]] std::vector<int> awaited_by(std::span<const int> ranks) const;

    // In the order of that wait's dependencies.
    [[nodiscard]] std::span<const Prospect> prospects_of(const RankState &state,
                                                         std::size_t wait) const;
};

// An exited rank that others wait for is among both `stuck` and `culprits`.
struct Findings {
    Verdict verdict = Verdict::none;
    std::vector<int> stuck;           // ascending: every rank that the verdict holds for
    std::vector<int> culprits;        // those at its root; the rest of `stuck` only wait for them
    std::vector<int> engine_suspects; // in a stall, those with nothing to wait for
    bool partial = false;             // a node gave no answer, so there is no proof
    std::optional<Divergence> divergence;
    std::optional<WaitsFor> waits = {}; // for the later snapshot; set if there is a verdict
};

struct AnalysisOptions {
    std::chrono::milliseconds apart{0}; // between the end of one snapshot and the next's start
    bool find_stall = false;            // the snapshots are EXEUNT_STALL apart
    // Judge by the standard's rules alone, with no evidence that the engine has had its chance.
    // That is enough to put off a free, and not to end a job.
    bool rules_only = false;
};

Findings analyse(const Snapshot &before, const Snapshot &after, const AnalysisOptions &options);

// Whether a later snapshot could prove a deadlock or mismatch if no blocked rank moves.
bool looks_deadlocked(const Snapshot &snapshot);

// Reads only RankState::objects. With `at_end`, no member will enter another collective, so
// differing counts are a divergence too.
std::optional<Divergence> first_divergence(const Snapshot &snapshot, bool at_end);

WaitsFor waits_for(const Snapshot &snapshot);

} // namespace exeunt::watch
