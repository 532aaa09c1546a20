// Reports that say where a job stands still, with no verdict on why.
#pragma once

#include "watch/explain/compose.hpp"

namespace exeunt::watch {

// `findings` are those of Standstills::find_new_stragglers.
report::Report compose_straggler(const Snapshot &snapshot, const Findings &findings,
                                 std::span<const RankDetail> details, Outcome outcome,
                                 std::chrono::milliseconds waited);

// For a job that has been sent SIGTERM.
report::Report compose_last_words(const Snapshot &snapshot, std::span<const RankDetail> details,
                                  std::chrono::milliseconds waited);

} // namespace exeunt::watch
