// Asks running jobs where they stand, from outside. It opens no socket and stops nothing.
#pragma once

#include "util/process/batch_job.hpp"

#include <chrono>
#include <string>
#include <vector>

namespace exeunt::watch {

struct RunningJob {
    int pid = 0; // of the rank that leads this node
    std::string program;
    int ranks = 0;
    int nodes = 0;
    int local_ranks = 0;
    std::chrono::seconds age{0};
    BatchJob batch;
};

// This user's watched jobs on this node, by ascending pid.
std::vector<RunningJob> running_jobs();

// Whether the process is a rank of one of them.
bool is_watched_rank(int pid);

// The whole job's status report, as report::to_json text. `pid` is any of its ranks on this node.
// Throws std::runtime_error, whose text names the cause.
std::string request_status(int pid);

} // namespace exeunt::watch
