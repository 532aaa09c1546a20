#include "watch/capture/rank_process.hpp"

#include "objects/registry.hpp"
#include "util/job.hpp"
#include "watch/capture/network.hpp"
#include "watch/capture/threads/dormancy.hpp"
#include "watch/capture/threads/engine_threads.hpp"

namespace exeunt::watch {

void ThisProcess::visit_objects(const std::function<void(const objects::Object &)> &visit) const {
    objects::registry.visit_comm_states(visit);
}

SiteKey ThisProcess::key_of(const void *return_address) const {
    return symbolize::key_of(modules, return_address);
}

std::vector<ThreadId> ThisProcess::program_threads() const {
    return watch::program_threads(modules);
}

std::optional<ThreadUse> ThisProcess::thread_use(int tid) const {
    return exeunt::thread_use(tid);
}

bool ThisProcess::may_be_in_signal_handler(const Slot &slot) const {
    return exeunt::may_be_in_signal_handler(slot.thread_id, slot.frame.stack_pointer,
                                            slot.usually_blocked);
}

LimitReason ThisProcess::what_could_wake(std::span<const int> threads) const {
    return watch::what_could_wake(threads, modules);
}

bool ThisProcess::holds_up_finalize(int tid) const {
    return tid == job().main_thread || tid == thread_joined_by(job().main_thread);
}

NetworkUse ThisProcess::network_use() const {
    return watch::network_use(modules);
}

} // namespace exeunt::watch
