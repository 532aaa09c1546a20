// Starts and stops the watch, and answers it for this rank.
#pragma once

#include "watch/agent/messages.hpp"
#include "watch/agent/service.hpp"

namespace exeunt::lifecycle {

// Collective. Rank 0's settings for the watch hold for the job. `abort_job` calls MPI_Abort.
void start_watching(watch::Bootstrap &bootstrap, watch::agent::Resolver &resolver,
                    void (*abort_job)(int status));
void stop_watching();

// Whether start_watching has been called since the last stop, even if the watch could not run.
bool watch_was_started();

// The same on every rank.
bool job_defers_frees();

// Nothing if the watch is off, or gives no reply in time.
std::optional<watch::agent::InquiryReply> inquire(const watch::agent::Inquiry &inquiry);

void hurry_watch();
void tell_watch_all_are_finalizing();
void tell_watch_of_exit(bool certain);

} // namespace exeunt::lifecycle
