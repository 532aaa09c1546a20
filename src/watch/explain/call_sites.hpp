// Finds where ranks first reached one collective from different lines. An extra barrier pairs
// with the next barrier of the other ranks, so the calls agree long after the fault, and only the
// lines show it. Correct programs also call one collective from several lines, so it is a hint.
#pragma once

#include "watch/explain/summary.hpp"

namespace exeunt::watch::explain {

// On the object of the divergence, or else on one that a stuck rank waits in a collective of.
// Empty if there is nothing to say.
std::string different_lines_hint(const ReportInput &input, Names &names);

} // namespace exeunt::watch::explain
