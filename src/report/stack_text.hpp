// The stacks of threads outside MPI, in words. None is made printable yet.
#pragma once

#include "report/report.hpp"

namespace exeunt::report {

// "computes", "waits for I/O on /tmp/fifo"
std::string activity_text(const ThreadStack &stack);

// The lines that belong under a group: what its described ranks do outside MPI, and their callers.
// It shows at most `most_items` different places, and as many callers of each.
std::vector<std::string> stack_notes(const Job &job, const Group &group, std::size_t most_items);

} // namespace exeunt::report
