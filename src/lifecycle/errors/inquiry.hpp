// What a rank with an error asks the rest of the job, through the watch.
#pragma once

#include "lifecycle/errors/failed_call.hpp"

namespace exeunt::lifecycle {

// The subject of whatever ends the job.
constexpr std::uint64_t end_of_job = 1;

// Whether this rank is the first to claim `subject`, and so is the one to report it. It is true
// also if the watch gives no answer. The first then finds the sender of `failed`, which may be
// null.
bool claim_report(std::uint64_t subject, FailedCall *failed);

// The rank that has claimed `end_of_job` calls the first when its report is out. The others call
// the second, which returns a moment later, or after a limit on another node. They cannot just wait
// to be ended: MPICH's abort may need them to make progress.
void note_end_reported();
void await_end_reported();

// For a receive that has been posted behind `ahead` others with the same envelope.
std::uint64_t number_of_next_message(const watch::Envelope &from, std::uint64_t ahead);

} // namespace exeunt::lifecycle
