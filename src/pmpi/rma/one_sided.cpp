#include "pmpi/rma/one_sided.hpp"

#include "objects/lock_rules.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/request/polling.hpp"

namespace exeunt::pmpi {
namespace {

using objects::Epochs;
using Role = Epochs::Role;

Epochs &epochs_of(const Object &window) {
    return *window.comm_state->epochs;
}

bool is_target(const Object *window, int target) {
    return window != nullptr && (target == every_target || target >= 0) &&
           (window->comm_state->foreign || target < window->comm_state->size);
}

int key_of(int target) {
    return target == every_target ? Epochs::all_targets : target;
}

int raise_departed(Slot &slot, Object &window,
                   const std::optional<deferred_free::FreedMember> &departed) {
    if (!departed) return MPI_SUCCESS;
    const Site site = users_site(slot);
    return raise(slot, &window, MPI_ERR_WIN, [&] {
        return error_text::departed(site, window, departed->world_rank, departed->freed);
    });
}

int begin_pscw(Slot &slot, Object &window, Role role, MPI_Group group,
               const std::function<int(std::vector<int> &)> &open) {
    const Object *members = find<Kind::group>(group);
    std::vector<int> ranks;
    if (members != nullptr && members->is_live() && !window.comm_state->foreign)
        ranks = world_ranks(window.instance, group);
    Epochs &epochs = epochs_of(window);
    const bool began = epochs.begin_pscw(role, {users_site(slot), ranks});
    ScopeExit undo([&] {
        if (began) epochs.end_pscw(role);
    });
    if (deferred_free::has_barrier(window))
        if (const int error =
                raise_departed(slot, window, deferred_free::freed_among(window, ranks)))
            return error;
    const int error = open(ranks);
    if (error == MPI_SUCCESS) undo.dismiss();
    return error;
}

// Posts and completes are counted as messages.
void count_sent(const Object &window, const std::vector<int> &ranks, int tag) {
    for (const int rank : ranks) tracker.ledger.count_sent({window.comm_state->id, rank, tag});
}

int wait_for_each(Slot &slot, Forward forward, const Object &window, const std::vector<int> &ranks,
                  int tag) {
    if (window.comm_state->foreign) return block_unmodelled(slot, forward, LimitReason::other_job);
    slot.set_peers(ranks);
    slot.wait.set_receive({window.comm_state->id, watch::any_rank, tag});
    return block(slot, forward, watch::Waiting::each_peer);
}

int test_each(Slot &slot, Forward forward, const Object &window, const std::vector<int> &ranks,
              const int *flag) {
    const int error = is_sampled(slot) && !window.comm_state->foreign
                          ? sample_window_test(slot, forward, window.comm_state->id, ranks, flag)
                          : forward();
    if (error == MPI_SUCCESS && *flag != 0) slot.polls().note_progress();
    return error;
}

void end_pscw(const Object &window, Role role, const std::vector<int> &ranks, int tag) {
    for (const int rank : ranks) tracker.ledger.count_received({window.comm_state->id, rank, tag});
    epochs_of(window).end_pscw(role);
}

} // namespace

int refuse_departed(Slot &slot, Object &window, int target) {
    if (target < 0 || target >= window.comm_state->size) return MPI_SUCCESS;
    return raise_departed(slot, window, deferred_free::freed_target(window, target));
}

int fence_window(Slot &slot, Forward forward, Object *window, int assertions) {
    if (window == nullptr) return forward();
    Epochs &epochs = epochs_of(*window);
    int error = MPI_ERR_UNKNOWN;
    epochs.begin_fence();
    const ScopeExit end(
        [&] { epochs.end_fence(error == MPI_SUCCESS, (assertions & MPI_MODE_NOSUCCEED) == 0); });
    if (deferred_free::has_barrier(*window))
        if (const int refused = raise_departed(
                slot, *window, deferred_free::freed_target(*window, Epochs::all_targets)))
            return refused;
    // A fence that closes no epoch need not wait for anybody (MPI-4.1, 12.5.1).
    const SyncKind sync =
        (assertions & MPI_MODE_NOPRECEDE) != 0 ? SyncKind::loose : SyncKind::everyone;
    return error = block_in_collective(slot, forward, window, {.sync = sync});
}

int lock_window(Slot &slot, Forward forward, Object *window, int target, bool exclusive,
                int assertions) {
    if (!is_target(window, target)) return forward();
    const Epochs::Lock lock{.target = key_of(target),
                            .exclusive = exclusive,
                            .contended = (assertions & MPI_MODE_NOCHECK) == 0,
                            .granted =
                                target == window->comm_state->rank || engine::locks_eagerly(),
                            .site = users_site(slot)};
    return objects::take_lock(slot, forward, *window->comm_state, lock);
}

int unlock_window(Slot &slot, Forward forward, Object *window, int target) {
    if (!is_target(window, target)) return forward();
    return objects::release_lock(slot, forward, *window->comm_state, key_of(target));
}

int flush_window(Slot &slot, Forward forward, Object *window, int target) {
    const auto lock = is_target(window, target) && !engine::locks_eagerly()
                          ? epochs_of(*window).lock_on(target)
                          : std::nullopt;
    return lock
               ? block_for_lock(slot, forward, *window->comm_state, *lock, objects::LockCall::flush)
               : wait_on_engine(slot, forward, window);
}

int post_window(Slot &slot, Forward forward, Object *window, MPI_Group origins) {
    if (window == nullptr) return forward();
    return begin_pscw(slot, *window, Role::exposure, origins, [&](const std::vector<int> &ranks) {
        count_sent(*window, ranks, watch::post_tag);
        return wait_on_engine(slot, forward, window);
    });
}

int start_window(Slot &slot, Forward forward, Object *window, MPI_Group targets) {
    if (window == nullptr) return forward();
    return begin_pscw(slot, *window, Role::access, targets, [&](const std::vector<int> &ranks) {
        return wait_for_each(slot, forward, *window, ranks, watch::post_tag);
    });
}

int complete_window(Slot &slot, Forward forward, Object *window) {
    const auto pscw_epoch =
        window == nullptr ? std::nullopt : epochs_of(*window).pscw_epoch(Role::access);
    if (!pscw_epoch) return forward();
    count_sent(*window, pscw_epoch->world_ranks, watch::complete_tag);
    if (const int error =
            wait_for_each(slot, forward, *window, pscw_epoch->world_ranks, watch::post_tag))
        return error;
    end_pscw(*window, Role::access, pscw_epoch->world_ranks, watch::post_tag);
    return MPI_SUCCESS;
}

int wait_window(Slot &slot, Forward forward, Object *window, const int *flag) {
    const auto pscw_epoch =
        window == nullptr ? std::nullopt : epochs_of(*window).pscw_epoch(Role::exposure);
    if (!pscw_epoch) return forward();
    const int error =
        flag != nullptr
            ? test_each(slot, forward, *window, pscw_epoch->world_ranks, flag)
            : wait_for_each(slot, forward, *window, pscw_epoch->world_ranks, watch::complete_tag);
    if (error == MPI_SUCCESS && (flag == nullptr || *flag != 0))
        end_pscw(*window, Role::exposure, pscw_epoch->world_ranks, watch::complete_tag);
    return error;
}

} // namespace exeunt::pmpi
