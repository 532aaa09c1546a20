// One-sided communication: the epochs that finalize, a free and the watch need to know of.
#pragma once

#include "deferred_free/deferred_free.hpp"
#include "objects/epochs.hpp"
#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

// Not a rank, and not MPI_PROC_NULL, which is -1 in some engines.
constexpr int every_target = INT32_MIN;

int fence_window(Slot &slot, Forward forward, Object *window, int assertions);
int lock_window(Slot &slot, Forward forward, Object *window, int target, bool exclusive,
                int assertions);
int unlock_window(Slot &slot, Forward forward, Object *window, int target);
int flush_window(Slot &slot, Forward forward, Object *window, int target);

int post_window(Slot &slot, Forward forward, Object *window, MPI_Group origins);
int start_window(Slot &slot, Forward forward, Object *window, MPI_Group targets);
int complete_window(Slot &slot, Forward forward, Object *window);
// With a `flag`, it is MPI_Win_test.
int wait_window(Slot &slot, Forward forward, Object *window, const int *flag);

// Raises an error if the target has left the window. Returns zero otherwise.
int refuse_departed(Slot &slot, Object &window, int target);

// A put, get or accumulate.
template <class Function>
[[gnu::always_inline]] inline int access_window(Slot &slot, const Function &forward, Object *window,
                                                int target, MPI_Request *request) {
    if (window == nullptr) [[unlikely]]
        return forward();
    objects::Epochs &epochs = *window->comm_state->epochs;
    epochs.note_operation();
    if (deferred_free::has_barrier(*window)) [[unlikely]]
        if (const int error = refuse_departed(slot, *window, target)) return error;
    if (request != nullptr)
        return begin_request(slot, copy_of(forward), {.kind = DependencyKind::engine}, window,
                             request);
    slot.wait.set({}, window->comm_state->id);
    if (window->comm_state->foreign) [[unlikely]]
        limit_proof(slot.wait, LimitReason::other_job);
    return block(slot, forward);
}

} // namespace exeunt::pmpi
