#include "util/process/batch_job.hpp"

#include "util/scope.hpp"

#include <cstdlib>

namespace exeunt {

namespace {

std::string variable(const char *name) {
    const char *value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): see the header
    return value == nullptr ? "" : value;
}

} // namespace

std::string step_name(const BatchJob &job) {
    return job.step.empty() ? job.id : job.id + "." + job.step;
}

BatchEnvironment::BatchEnvironment() {
    job.id = variable("SLURM_JOB_ID");
    if (job.id.empty()) return;
    job.step = variable("SLURM_STEP_ID");
    if (const std::string array = variable("SLURM_ARRAY_JOB_ID"); !array.empty())
        job.array_task = array + "_" + variable("SLURM_ARRAY_TASK_ID");

    // The engines' launchers start their daemons with srun, and ranks inherit its variables.
    const bool has_launcher =
        !variable("MPI_LOCALRANKID").empty() || !variable("OMPI_COMM_WORLD_RANK").empty();
    started_by_srun = !has_launcher && (variable("PMI_JOBID") == step_name(job) ||
                                        variable("PMIX_NAMESPACE").starts_with("slurm.pmix."));
}

const BatchEnvironment &batch_environment() {
    return immortal<BatchEnvironment>();
}

} // namespace exeunt
