// Collectives: each is counted on its object, with what all members must pass alike.
#pragma once

#include "pmpi/arg_cache.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

using watch::SyncKind;

struct Pattern {
    SyncKind sync = SyncKind::loose;
    int root = watch::no_root;
    std::int64_t bytes = 0;
    bool same_op = true; // all members must pass the same one
    std::uint8_t op = 0;
    Object *operand = nullptr; // the datatype that the operator is given

    [[nodiscard]] Pattern with(MPI_Op operation, Object *type) const {
        const Object *record = find<Kind::op>(operation);
        const std::uint8_t code = record == nullptr ? objects::user_op_code : record->op_code;
        return {sync, root, bytes, same_op, code, type};
    }

    [[nodiscard]] watch::LoggedArgs args(const CallInfo &call) const {
        return {&call, root, same_op ? op : std::uint8_t{0}, bytes};
    }
};

inline bool is_intra(const Object *comm) {
    return comm != nullptr && comm->comm_state->side == 0;
}

inline bool is_root(const Object *comm, int root) {
    return is_intra(comm) ? comm->comm_state->rank == root : root == MPI_ROOT;
}

// Whether this rank's own part of a gather or scatter is described by its own arguments.
inline bool is_leaf(const Object *comm, int root, const void *buffer) {
    return is_intra(comm) ? buffer != MPI_IN_PLACE : root >= 0;
}

// A call with no data may return at once, and on an intercommunicator a rank depends only on
// the other group, which passes other arguments. Both are loose.

inline Pattern barrier(const Object *comm) {
    return {is_intra(comm) ? SyncKind::everyone : SyncKind::loose};
}

inline Pattern among_all(const Object *comm, std::int64_t bytes) {
    if (!is_intra(comm)) return {};
    return {bytes > 0 ? SyncKind::everyone : SyncKind::loose, watch::no_root, bytes};
}

inline Pattern among_some(std::int64_t bytes = 0) {
    return {.bytes = bytes};
}

inline Pattern from_root(const Object *comm, int root, std::int64_t bytes) {
    if (!is_intra(comm) || !is_peer(comm, root)) return {};
    return {bytes > 0 && !is_root(comm, root) ? SyncKind::root : SyncKind::loose, root, bytes};
}

inline Pattern to_root(const Object *comm, int root, std::int64_t bytes) {
    if (!is_intra(comm)) return {.same_op = false}; // some members take no part
    return {bytes > 0 && is_root(comm, root) ? SyncKind::everyone : SyncKind::loose, root, bytes};
}

inline WaitTraits traits_of(const Pattern &pattern) {
    return {.kind = DependencyKind::collective,
            .sync = pattern.sync,
            .runs_user_code = pattern.op == objects::user_op_code};
}

inline int awaited_root(const Object &comm, const Pattern &pattern) {
    return pattern.sync == SyncKind::root ? world_rank(comm, pattern.root) : watch::any_rank;
}

// Counts a collective of `comm_state`, and says in `wait` that it is waited for.
[[gnu::always_inline]] inline void enter(const Slot &slot, CommState &comm_state,
                                         const Pattern &pattern, WaitTraits traits, int root,
                                         watch::WaitRecord &wait) {
    const std::uint64_t ordinal =
        comm_state.log.enter(pattern.args(*slot.site().call), slot.frame.return_address);
    wait.set_collective(traits, comm_state.id, ordinal, root);
}

// The other members may not count a call that failed here.
template <class Function>
[[gnu::always_inline]] inline int or_distrust(CommState &comm_state, const Function &function) {
    ScopeExit distrust([&] { comm_state.trusted = false; });
    const int error = function();
    if (error == MPI_SUCCESS) [[likely]]
        distrust.dismiss();
    return error;
}

// For a collective that makes or frees, or is on a window or file. `object` may be null.
int block_in_collective(Slot &slot, Forward forward, Object *object, WaitTraits traits,
                        watch::Waiting how = watch::Waiting::single);

int begin_collective(Slot &slot, Forward forward, Object *object, const Pattern &pattern,
                     WaitTraits traits, MPI_Request *request);
int init_collective(Slot &slot, Forward forward, Object *comm, const Pattern &pattern,
                    MPI_Request *request);

template <Form form, class Function>
[[gnu::always_inline]] inline int collective(Slot &slot, const Function &forward, Object *comm,
                                             const Pattern &pattern, MPI_Request *request) {
    if constexpr (form == Form::nonblocking) {
        return begin_collective(slot, forward, comm, pattern, traits_of(pattern), request);
    } else if constexpr (form == Form::persistent) {
        return init_collective(slot, forward, comm, pattern, request);
    } else {
        CommState *comm_state = watched(comm);
        if (comm_state == nullptr) [[unlikely]]
            return wait_on_unknown(slot, copy_of(forward));
        enter(slot, *comm_state, pattern, traits_of(pattern), awaited_root(*comm, pattern),
              slot.wait);
        return or_distrust(*comm_state, [&] { return block(slot, forward); });
    }
}

void cache_collective(const Slot &slot, Object &comm, const Pattern &pattern, CollectiveKey key);

// One that has a fast path.
template <Form form, class Function>
[[gnu::always_inline]] inline int collective(Slot &slot, const Function &forward, Object *comm,
                                             const Pattern &pattern, MPI_Request *request,
                                             const CollectiveKey &key) {
    if (form == Form::blocking && !concurrent && watched(comm) != nullptr)
        cache_collective(slot, *comm, pattern, key);
    return collective<form>(slot, forward, comm, pattern, request);
}

// Nonblocking if there is a `request`.
int file_collective(Slot &slot, Forward forward, Object *file, MPI_Request *request);

} // namespace exeunt::pmpi
