#include "watch/agent/worker.hpp"

namespace exeunt::watch::agent {

WorkerThread start_worker(const char *name, std::function<void()> work, OnFault on_fault) {
    return {name, [work = std::move(work), on_fault = std::move(on_fault)] {
                try {
                    work();
                } catch (const std::exception &fault) {
                    on_fault(fault.what());
                }
            }};
}

Time steady_time() {
    return std::chrono::duration_cast<Time>(std::chrono::steady_clock::now().time_since_epoch());
}

} // namespace exeunt::watch::agent
