// Collectives: each is counted on its object, with what all members must pass alike.
#pragma once

#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/errors/own_stack.hpp"
#include "pmpi/request/requests.hpp"
#include "watch/track/collective_rules.hpp"
#include "watch/track/errors/first_stacks.hpp"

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
    return {.sync = pattern.sync, .runs_user_code = pattern.op == objects::user_op_code};
}

// The call in the slot, as a collective of `object`, which the watch follows.
[[gnu::always_inline]] inline watch::PreparedCollective
prepare(const Slot &slot, const Object &object, const Pattern &pattern, WaitTraits traits) {
    CommState &comm_state = *object.comm_state;
    return {comm_state.id, comm_state.log, pattern.args(*slot.site().call), traits,
            pattern.sync == SyncKind::root ? world_rank(object, pattern.root) : watch::any_rank};
}

// For a collective that makes or frees, or is on a window or file. `object` may be null.
int block_in_collective(Slot &slot, Forward forward, Object *object, WaitTraits traits,
                        watch::Waiting how = watch::Waiting::single);

int begin_collective(Slot &slot, Forward forward, Object *object, const Pattern &pattern,
                     WaitTraits traits, MPI_Request *request);
int init_collective(Slot &slot, Forward forward, Object *comm, const Pattern &pattern,
                    MPI_Request *request);

inline void note_first_stack(const Slot &slot, std::int64_t bytes) {
    constexpr std::size_t most_frames = 12;
    watch::first_stacks.note(slot.frame.return_address, slot.frame.stack_pointer, bytes,
                             [] { return own_stack(most_frames); });
}

template <Form form, class Function>
[[gnu::always_inline]] inline int collective(Slot &slot, const Function &forward, Object *comm,
                                             const Pattern &pattern, MPI_Request *request) {
    if constexpr (form == Form::nonblocking) {
        return begin_collective(slot, forward, comm, pattern, traits_of(pattern), request);
    } else if constexpr (form == Form::persistent) {
        return init_collective(slot, forward, comm, pattern, request);
    } else {
        if (watched(comm) == nullptr) [[unlikely]]
            return block_unmodelled(slot, copy_of(forward), LimitReason::other_job);
        const watch::PreparedCollective prepared =
            prepare(slot, *comm, pattern, traits_of(pattern));
        if (pattern.root != watch::no_root) note_first_stack(slot, pattern.bytes);
        return watch::block_in_collective(slot, forward, prepared);
    }
}

// Nonblocking if there is a `request`.
int file_collective(Slot &slot, Forward forward, Object *file, MPI_Request *request);

} // namespace exeunt::pmpi
