// From findings to a report that a person can act on.
#pragma once

#include "report/notice.hpp"
#include "report/report.hpp"
#include "watch/analysis/analysis.hpp"

#include <span>

namespace exeunt::watch {

// What becomes of the job after the report.
enum class Outcome : std::uint8_t { ends, goes_on, deferred, deferral_refused };

// The few ranks whose RankDetail the report needs, ascending.
std::vector<int> ranks_to_describe(const Snapshot &snapshot, const Findings &findings);

// With Verdict::none it is a status report, of every rank. Any detail may be missing.
report::Report compose(const Snapshot &snapshot, const Findings &findings,
                       std::span<const RankDetail> details, Outcome outcome,
                       std::chrono::milliseconds waited);

// For a mismatch that did not hang.
report::Notice compose_warning(const Divergence &divergence, std::span<const RankDetail> details);

} // namespace exeunt::watch
