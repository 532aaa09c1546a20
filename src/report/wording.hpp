// Phrases that the text, the page and the composer share. None is made printable yet.
#pragma once

#include "report/report.hpp"

#include <string_view>

namespace exeunt::report {

// "1 rank", "2 ranks"
std::string counted(std::uint64_t count, std::string_view noun);

// "a", "a and b", "a, b and c"
std::string listed(const std::vector<std::string> &items);

// "0.4 s", "30 s", "12 min", "5 h"
std::string duration_text(std::uint64_t milliseconds);

// "deadlock", "stall (a guess)", "warning"
std::string label(const Report &report);

// "solver.cpp:88", or nothing if the place is unknown.
std::string short_place(const symbolize::SourceFrame &frame);

// "MPI_Recv(MPI_COMM_WORLD, tag 0) at solver.cpp:88"
std::string call_text(const CallSite &site, std::string_view arguments = {});

// "run_step at solver.cpp:88"
std::string frame_text(const symbolize::SourceFrame &frame);

// What a group that is not blocked does: "exited without MPI_Finalize".
std::string standing_text(const Group &group);

// "waits for ranks 1-63", or nothing if the group waits for no rank.
std::string waiting_text(const Group &group);

// What goes before a group's call: "another thread: ", "polling with ", or nothing.
std::string call_prefix(const Group &group, const BlockedCall &call);

// The lines that belong under a call: its requests, its callback and its callers.
std::vector<std::string> call_notes(const Group &group, const BlockedCall &call,
                                    std::size_t most_items);

// "holds an exclusive lock on ...", or nothing.
std::string locks_text(const Group &group);

// "first divergence: collective 4 on MPI_COMM_WORLD"
std::string divergence_text(const Divergence &divergence);

// "called MPI_Bcast(root 0) at solver.cpp:88"
std::string side_text(const Divergence &divergence, const Divergence::Side &side);

// "window 3 was made by MPI_Win_allocate at array.hpp:28"
std::string object_text(const Object &object);

// "3 windows made by MPI_Win_create at solver.cpp:20"
std::string live_text(const LiveObjects &live);

// "batch job 4711, step 0", or nothing outside a batch job.
std::string batch_text(const BatchJob &job);

// "node7, pid 4711, package 0, core 3"
std::string locality_text(const DescribedRank &rank);

} // namespace exeunt::report
