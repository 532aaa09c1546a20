// What the tests of the analysis's rules share.
#pragma once

#include "unit.hpp"
#include "watch/analysis/snapshot_builder.hpp"

namespace exeunt::unit {

using Ranks = std::vector<int>;

constexpr AnalysisOptions a_second_apart = {.apart = std::chrono::seconds(1)};
constexpr AnalysisOptions long_apart = {.apart = std::chrono::seconds(30), .find_stall = true};

inline Findings judge(const JobBuilder &job, const AnalysisOptions &options = a_second_apart) {
    return analyse(job.snapshot, job.snapshot, options);
}

inline bool is_silent(const JobBuilder &job, const AnalysisOptions &options = a_second_apart) {
    return judge(job, options).verdict == Verdict::none;
}

inline bool is(const Findings &findings, Verdict verdict, const Ranks &stuck,
               const Ranks &culprits) {
    return findings.verdict == verdict && findings.stuck == stuck && findings.culprits == culprits;
}

// Ranks 0 and 1 each receive from the other.
inline JobBuilder head_to_head(int ranks = 2) {
    JobBuilder job(ranks);
    job.block(0, {receive_from(1)});
    job.block(1, {receive_from(0)});
    return job;
}

} // namespace exeunt::unit
