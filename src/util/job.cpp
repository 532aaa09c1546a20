#include "util/job.hpp"

#include "util/scope.hpp"

namespace exeunt {

JobInfo &job() {
    return immortal<JobInfo>();
}

} // namespace exeunt
