#include "binding/one_sided.hpp"

#include "binding/collectives.hpp"
#include "binding/errors.hpp"

namespace exeunt::binding {
namespace {

using registry::Epochs;
using Role = Epochs::Role;
using watch::ledger;

Epochs &epochs_of(const Object &window) {
    return *window.team->epochs;
}

bool is_target(const Object *window, int target) {
    return window != nullptr && (target == every_target || target >= 0) &&
           (window->team->foreign || target < window->team->size);
}

int key_of(int target) {
    return target == every_target ? Epochs::all_targets : target;
}

int raise_departed(Slot &call, Object &window, const std::optional<Epochs::Departed> &departed) {
    if (!departed) return MPI_SUCCESS;
    const Site site = users_site(call);
    return raise(call, &window, MPI_ERR_WIN, [&] {
        return explain::departed(site, window, departed->world_rank, departed->freed);
    });
}

enum class LockCall : std::uint8_t { lock, flush, unlock };

// Engines that lock lazily wait for the lock in any of these calls.
int wait_for_lock(Slot &call, Forward forward, const Object &window, const Epochs::Lock &lock,
                  LockCall which) {
    const bool took = which == LockCall::lock;
    const bool all = lock.target == Epochs::all_targets;
    if (window.team->foreign || !lock.contended || (!took && (lock.granted || all)))
        return wait_on_engine(call, forward, &window);
    // To be blocked in taking a remote lock shows that the engine is not lazy about them.
    const bool remote = !all && lock.target != window.team->rank;
    call.step.set({.kind = NeedKind::lock,
                   .certainty = which == LockCall::unlock ? watch::Certainty::maybe_done
                                                          : watch::Certainty::sure,
                   .exclusive = lock.exclusive,
                   .granted_only = !(took && remote)},
                  window.team->id, lock.target);
    return block(call, forward);
}

int begin_pairing(Slot &call, Object &window, Role role, MPI_Group group,
                  const std::function<int(std::vector<int> &)> &open) {
    const Object *members = find<Kind::group>(group);
    std::vector<int> ranks;
    if (members != nullptr && members->is_live() && !window.team->foreign)
        ranks = world_ranks(window.model, group);
    Epochs &epochs = epochs_of(window);
    const bool began = epochs.begin_pairing(role, {users_site(call), ranks});
    ScopeExit undo([&] {
        if (began) epochs.end_pairing(role);
    });
    if (epochs.allows_departures())
        if (const int error = raise_departed(call, window, epochs.departed_among(ranks)))
            return error;
    const int error = open(ranks);
    if (error == MPI_SUCCESS) undo.dismiss();
    return error;
}

// Posts and completes are counted as messages.
void count_sent(const Object &window, const std::vector<int> &ranks, int tag) {
    for (const int rank : ranks) ledger.count_sent(window.team->id, rank, tag);
}

int wait_for_each(Slot &call, Forward forward, const Object &window, const std::vector<int> &ranks,
                  int tag) {
    if (window.team->foreign) return wait_on_unknown(call, forward);
    call.set_peers(ranks);
    call.step.set_receive(window.team->id, watch::any_rank, tag);
    return block(call, forward, watch::Waiting::each_peer);
}

void end_pairing(const Object &window, Role role, const std::vector<int> &ranks, int tag) {
    for (const int rank : ranks)
        watch::Ledger::count_received(ledger.line(window.team->id, rank, tag));
    epochs_of(window).end_pairing(role);
}

} // namespace

int refuse_departed(Slot &call, Object &window, int target) {
    if (target < 0 || target >= window.team->size) return MPI_SUCCESS;
    return raise_departed(call, window, epochs_of(window).departed(target));
}

int fence_window(Slot &call, Forward forward, Object *window, int assertions) {
    if (window == nullptr) return forward();
    Epochs &epochs = epochs_of(*window);
    int error = MPI_ERR_UNKNOWN;
    epochs.begin_fence();
    const ScopeExit end(
        [&] { epochs.end_fence(error == MPI_SUCCESS, (assertions & MPI_MODE_NOSUCCEED) == 0); });
    if (epochs.allows_departures())
        if (const int refused = raise_departed(call, *window, epochs.departed(Epochs::all_targets)))
            return refused;
    // A fence that closes no epoch need not wait for anybody (MPI-4.1, 12.5.1).
    const Shape shape = (assertions & MPI_MODE_NOPRECEDE) != 0 ? Shape::loose : Shape::everyone;
    return error = block_in_collective(call, forward, window, {.shape = shape});
}

int lock_window(Slot &call, Forward forward, Object *window, int target, bool exclusive,
                int assertions) {
    if (!is_target(window, target)) return forward();
    Epochs &epochs = epochs_of(*window);
    const Epochs::Lock lock{.target = key_of(target),
                            .exclusive = exclusive,
                            .contended = (assertions & MPI_MODE_NOCHECK) == 0,
                            .granted = target == window->team->rank || engine::locks_eagerly(),
                            .site = users_site(call)};
    if (!epochs.begin_lock(lock)) return forward();
    ScopeExit undo([&] { epochs.end_lock(lock.target); });
    if (const int error = wait_for_lock(call, forward, *window, lock, LockCall::lock)) return error;
    undo.dismiss();
    epochs.set_held(lock.target, true);
    return MPI_SUCCESS;
}

int unlock_window(Slot &call, Forward forward, Object *window, int target) {
    const auto lock =
        is_target(window, target) ? epochs_of(*window).lock_on(key_of(target)) : std::nullopt;
    if (!lock) return forward();
    Epochs &epochs = epochs_of(*window);
    epochs.set_held(lock->target, false);
    // A lazy engine may be waiting for the lock here. But it may as well have given the lock up,
    // and
    // be slow to return while the next holder goes on, so this wait proves nothing.
    if (const int error = wait_for_lock(call, forward, *window, *lock, LockCall::unlock))
        return error;
    epochs.end_lock(lock->target);
    return MPI_SUCCESS;
}

int flush_window(Slot &call, Forward forward, Object *window, int target) {
    const auto lock = is_target(window, target) && !engine::locks_eagerly()
                          ? epochs_of(*window).lock_on(target)
                          : std::nullopt;
    return lock ? wait_for_lock(call, forward, *window, *lock, LockCall::flush)
                : wait_on_engine(call, forward, window);
}

int post_window(Slot &call, Forward forward, Object *window, MPI_Group origins) {
    if (window == nullptr) return forward();
    return begin_pairing(call, *window, Role::exposure, origins,
                         [&](const std::vector<int> &ranks) {
                             count_sent(*window, ranks, watch::post_tag);
                             return wait_on_engine(call, forward, window);
                         });
}

int start_window(Slot &call, Forward forward, Object *window, MPI_Group targets) {
    if (window == nullptr) return forward();
    return begin_pairing(call, *window, Role::access, targets, [&](const std::vector<int> &ranks) {
        return wait_for_each(call, forward, *window, ranks, watch::post_tag);
    });
}

int complete_window(Slot &call, Forward forward, Object *window) {
    const auto pairing =
        window == nullptr ? std::nullopt : epochs_of(*window).pairing(Role::access);
    if (!pairing) return forward();
    count_sent(*window, pairing->world_ranks, watch::complete_tag);
    if (const int error =
            wait_for_each(call, forward, *window, pairing->world_ranks, watch::post_tag))
        return error;
    end_pairing(*window, Role::access, pairing->world_ranks, watch::post_tag);
    return MPI_SUCCESS;
}

int wait_window(Slot &call, Forward forward, Object *window, const int *flag) {
    const auto pairing =
        window == nullptr ? std::nullopt : epochs_of(*window).pairing(Role::exposure);
    if (!pairing) return forward();
    const int error = flag != nullptr ? forward()
                                      : wait_for_each(call, forward, *window, pairing->world_ranks,
                                                      watch::complete_tag);
    if (error == MPI_SUCCESS && (flag == nullptr || *flag != 0))
        end_pairing(*window, Role::exposure, pairing->world_ranks, watch::complete_tag);
    return error;
}

} // namespace exeunt::binding
