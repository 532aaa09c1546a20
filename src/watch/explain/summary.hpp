// The sentences of a report: its headline, its hints and its advice.
#pragma once

#include "watch/explain/compose.hpp"
#include "watch/explain/names.hpp"

namespace exeunt::watch::explain {

struct ReportInput {
    const Snapshot &snapshot;
    const Findings &findings;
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

// A group that exited while others need it, or null.
const report::Group *missed_leavers(const report::Job &job);

std::string headline(const ReportInput &input);
std::vector<std::string> hints(const ReportInput &input, Names &names);
std::vector<std::string> advice(const ReportInput &input);

// For a stall: the limits on proof that bear on it, each with the line that caused it.
std::vector<std::string> why_unproven(const ReportInput &input, Names &names);

// Whether the sides differ in call or root. Another operator or size alone is not a mismatch's
// hang.
bool can_hang(const Divergence &divergence);

// "ranks disagree on the root of MPI_Bcast on MPI_COMM_WORLD", and the rule that this breaks.
std::string divergence_headline(const Divergence &divergence, const report::Divergence &described);
std::string divergence_advice(const Divergence &divergence);

} // namespace exeunt::watch::explain
