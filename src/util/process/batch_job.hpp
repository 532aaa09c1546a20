// The batch job that this process is part of, as Slurm names it in the environment.
#pragma once

#include <string>

namespace exeunt {

// Each part is empty where there is none.
struct BatchJob {
    std::string id;         // "4711"
    std::string step;       // "0"
    std::string array_task; // "4700_11", which is what squeue shows for a task of a job array

    bool operator==(const BatchJob &) const = default;
};

// "4711.0", as Slurm's commands take it, or "4711" outside a step.
std::string step_name(const BatchJob &job);

struct BatchEnvironment {
    BatchJob job;
    bool started_by_srun = false; // itself, and not through the engine's launcher

    BatchEnvironment();
};

// It is read at the first call, which MPI_Init makes before a thread of ours could race with the
// program's setenv.
const BatchEnvironment &batch_environment();

} // namespace exeunt
