// Reports a stall if MPI_Init waits long for the other ranks. The watch is not running yet, and the
// likely cause is that some of them are not on Exeunt.
#pragma once

#include "util/process/worker_thread.hpp"
#include <condition_variable>
#include <mutex>

namespace exeunt::lifecycle {

class InitTimeout {
public:
    explicit InitTimeout(void (*abort_job)(int status));
    ~InitTimeout();
    InitTimeout(const InitTimeout &) = delete;
    InitTimeout &operator=(const InitTimeout &) = delete;

private:
    bool all_come_within(std::chrono::milliseconds time);
    void wait(void (*abort_job)(int status));

    std::mutex lock_;
    std::condition_variable came_;
    bool all_came_ = false;
    WorkerThread thread_;
};

} // namespace exeunt::lifecycle
