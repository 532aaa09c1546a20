// Sorts the ranks of a snapshot into a few groups that stand alike, in linear time.
#pragma once

#include "report/report.hpp"
#include "watch/analysis/analysis.hpp"

namespace exeunt::watch::explain {

// What the ranks of a cluster have in common. Each includes those before it.
enum class Alike : std::uint8_t { call, objects, tags, peers };

struct Cluster {
    std::vector<int> ranks; // ascending
    report::Standing standing = report::Standing::blocked;
    report::Role role = report::Role::bystander;
    Alike alike = Alike::call;
};

constexpr std::size_t most_clusters = 32;

// Every rank is in exactly one. Those that explain the finding come first.
std::vector<Cluster> cluster_ranks(const Snapshot &snapshot, const Findings &findings);

} // namespace exeunt::watch::explain
