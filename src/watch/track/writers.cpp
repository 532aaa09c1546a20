#include "watch/track/writers.hpp"

#include "watch/track/tracker.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>

namespace exeunt::watch {
namespace {

constinit SpinLock admitting;

long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

} // namespace

// Under a lock, so that a third thread does not write before the first is known to have left.
void admit_several_writers() {
    const std::lock_guard guard(admitting);
    if (several_writers.exchange(true)) return;
    // To register takes milliseconds, which is why it is not done ahead.
    if (tracker.slots.count() > 1 && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0)
        membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    while (in_unlocked_write.load(std::memory_order_acquire)) sched_yield();
}

void allow_concurrent_calls() {
    concurrent = true;
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    const bool can_fence_others =
        commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
    if (!can_fence_others || tracker.slots.count() > 1) admit_several_writers();
}

} // namespace exeunt::watch
