// The sentences of a report: its headline, its hints and its advice.
#pragma once

#include "watch/explain/compose.hpp"
#include "watch/explain/names.hpp"

namespace exeunt::watch::explain {

struct ReportInput {
    const Snapshot &snapshot;
    const Findings &findings;
    const WaitsFor &waits;
    const report::Job &job;
    Outcome outcome;
};

// What a blocked rank is doing, in the terms of a headline. The rarer causes come first.
enum class Activity : std::uint8_t {
    freeing_window,
    closing_file,
    finalizing,
    locking,
    synchronizing,
    sending,
    receiving,
    collective,
    other
};

struct Doing {
    Activity activity = Activity::other;
    std::uint64_t ranks = 0;
    const report::Group *first = nullptr;
};

// The fewest first.
std::vector<Doing> doings_of(const ReportInput &input, report::Role role);

// Whether those ranks wait for ranks that are causes too, and not only for what nobody will do.
bool waits_for_causes(const ReportInput &input, const Doing &doing);

// A group that exited while others need it, or null.
const report::Group *missed_leavers(const report::Job &job);

// Those that others need, and that sleep outside MPI for good.
report::RankSet dormant_culprits(const ReportInput &input);

std::string headline(const ReportInput &input);
std::vector<std::string> hints(const ReportInput &input, Names &names);
std::vector<std::string> advice(const ReportInput &input);

// Whether two threads of a stuck rank are in collectives on one object at once, or the rank waits
// on an object that was made in that way. The hint is for the first case, and may be empty. The
// standard leaves their order to the program (MPI-4.1, 11.6.2).
bool threads_raced(const ReportInput &input);
std::string racing_threads_hint(const ReportInput &input, Names &names);

// For a stall: the limits on proof that bear on it, each with the line that caused it.
std::vector<std::string> why_unproven(const ReportInput &input, Names &names);

// Whether a rank at the root of the finding waits in a collective that its divergence can hold up.
bool explains_wait(const ReportInput &input);

// Whether the sides differ in call or root. A difference in operator or size alone is never the
// reason for a verdict of mismatch.
bool can_hang(const Divergence &divergence);

// "ranks disagree on the root of MPI_Bcast on MPI_COMM_WORLD", and the rule that this breaks.
std::string divergence_headline(const Divergence &divergence, const report::Divergence &described);
std::string divergence_advice(const Divergence &divergence);

} // namespace exeunt::watch::explain
