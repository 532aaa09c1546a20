// How the locks of passive-target epochs are tracked. watch/track/message_rules.hpp says what
// `forward` is.
#pragma once

#include "objects/comm_state.hpp"
#include "objects/epochs.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::objects {

enum class LockCall : std::uint8_t { lock, flush, unlock };

// Engines that lock lazily wait for the lock in any of these calls.
template <class Function>
int block_for_lock(watch::Slot &slot, const Function &forward, const CommState &window,
                   const Epochs::Lock &lock, LockCall call) {
    const bool takes = call == LockCall::lock;
    const bool all = lock.target == Epochs::all_targets;
    if (window.foreign || !lock.contended || (!takes && (lock.granted || all))) {
        slot.wait.set({}, window.id);
        if (window.foreign) limit_proof(slot.wait, watch::LimitReason::other_job);
        return block(slot, forward);
    }
    // To be blocked in taking a remote lock shows that the engine is not lazy about them.
    const bool remote = !all && lock.target != window.rank;
    slot.wait.set({.kind = watch::DependencyKind::lock,
                   .exclusive = lock.exclusive,
                   .granted_only = !(takes && remote)},
                  window.id, lock.target);
    // The engine may have given the lock up, and be slow to return while the next holder goes on.
    if (call == LockCall::unlock) limit_proof(slot.wait, watch::LimitReason::lock_may_be_released);
    return block(slot, forward);
}

template <class Function>
int take_lock(watch::Slot &slot, const Function &forward, const CommState &window,
              const Epochs::Lock &lock) {
    Epochs &epochs = *window.epochs;
    if (!epochs.begin_lock(lock)) return forward();
    const int error = watch::on_failure(
        [&] { return block_for_lock(slot, forward, window, lock, LockCall::lock); },
        [&] { epochs.end_lock(lock.target); });
    if (error == 0) epochs.set_held(lock.target, true);
    return error;
}

template <class Function>
int release_lock(watch::Slot &slot, const Function &forward, const CommState &window, int target) {
    Epochs &epochs = *window.epochs;
    const std::optional<Epochs::Lock> lock = epochs.lock_on(target);
    if (!lock) return forward();
    epochs.set_held(target, false);
    const int error = block_for_lock(slot, forward, window, *lock, LockCall::unlock);
    if (error == 0) epochs.end_lock(target);
    return error;
}

} // namespace exeunt::objects
