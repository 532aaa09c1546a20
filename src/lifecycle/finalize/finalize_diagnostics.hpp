// Finalize's warnings are gathered and printed once for the job, by rank 0. Both functions are
// collective.
#pragma once

#include "lifecycle/finalize/leftovers.hpp"

namespace exeunt::lifecycle {

// Notices with the same words become one that lists their ranks.
void publish_once_for_the_job(EngineOps &ops, Notices notices);

// For a job whose ranks differed in some collective, and yet did not hang.
// With `any_limited`, an object with a limit on proof may be all that upset the checksum.
void warn_of_divergence(EngineOps &ops, Site finalize, bool any_limited);

} // namespace exeunt::lifecycle
