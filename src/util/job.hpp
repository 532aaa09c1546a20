// This process's place in its job.
#pragma once

#include "util/site.hpp"

#include <mutex>

namespace exeunt {

struct JobInfo {
    static constexpr int unknown_rank = -1;

    Relaxed<int> rank{unknown_rank};
    Relaxed<int> ranks{0};
    Relaxed<bool> ranks_may_fail; // the engine goes on without them
    Relaxed<bool> is_checked;     // rank 0 has EXEUNT_CHECK=on, and the mode could start
    Relaxed<int> main_thread;
    Relaxed<int> process; // a forked child has another id
    SharedSite began;     // the latest instance
    SharedSite world_began;
    SharedSite world_ended;    // or is ending
    SharedSite ended;          // the latest instance
    Relaxed<bool> had_warning; // it had a warning or a leak, which another rank may have printed

    // Held while an instance starts or ends in the engine, and never around user code.
    std::mutex instance_lock;
};

JobInfo &job();

} // namespace exeunt
