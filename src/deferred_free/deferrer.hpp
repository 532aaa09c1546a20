// Lets ranks leave an MPI_Win_free that is at the root of a deadlock, by a two-phase commit.
#pragma once

#include "watch/agent/job.hpp"

#include <map>

namespace exeunt::watch::agent {

// From the least to the most progress.
enum class Relief : std::uint8_t {
    no_free,   // none is at the root
    refused,   // a member has an epoch open on a departing rank, or has exited
    undecided, // a member gave no answer, or the job has moved on: look again
    deferred,
};

class Deferrer {
public:
    explicit Deferrer(Job &job) : job_(job) {}

    // It warns once for each call site.
    Relief relieve(const Snapshot &snapshot, const Findings &findings, Time waited);

private:
    struct Plan {
        DeferredFree deferred_free;
        int members = 0;
        std::vector<std::pair<int, std::size_t>> waits = {}; // a rank, and which of its waits
    };

    static std::vector<Plan> plan(const Snapshot &snapshot, std::span<const int> ranks);
    Relief agree(const Plan &plan, const Snapshot &snapshot, const std::string &freed);
    std::string place_of(const Plan &plan, const Snapshot &snapshot);

    Job &job_;
    std::map<SiteKey, std::string> places_;
    std::vector<SiteKey> warned_;
};

} // namespace exeunt::watch::agent
