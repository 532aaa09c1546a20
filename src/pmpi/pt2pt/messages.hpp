// Point to point: from a call's arguments to the envelope that the tracking rules count.
#pragma once

#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/request/requests.hpp"
#include "watch/track/message_rules.hpp"

namespace exeunt::pmpi {

using watch::Envelope;
using watch::Ledger;
using watch::SendMode;

// Whether a send may still be under way after the program has stopped waiting for it.
inline constinit Relaxed<bool> has_unattended_sends{false};

// For MPI_PROC_NULL, an invalid rank or tag, or a communicator that the watch cannot follow.
[[gnu::cold]] int pass_uncounted(Slot &slot, Forward forward, Form form, int rank,
                                 MPI_Request *request);

template <Form form, SendMode mode, class Function>
[[gnu::always_inline]] inline int send(Slot &slot, const Function &forward, Object *comm, int rank,
                                       int tag, std::int64_t count, Object *type,
                                       MPI_Request *request) {
    if constexpr (mode == SendMode::buffered) has_unattended_sends = true;
    if (!is_peer(comm, rank) || tag < 0) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), form, rank, request);
    const Envelope to{comm->comm_state->id, world_rank(*comm, rank), tag};
    const std::uint64_t number = form == Form::persistent ? 0 : tracker.ledger.count_sent(to);
    const std::int64_t size = bytes(count, type);
    if constexpr (form != Form::persistent) slot.sends.note(slot.site(), to, number, size);
    if constexpr (form == Form::blocking)
        return block_in_send(tracker, slot, forward, mode, to, number, size);
    else
        return begin_send(tracker, forward, Recorder{slot, request, form}, mode, to, number, size);
}

// With no object if the receive is not to be counted.
[[gnu::always_inline]] inline Envelope envelope(const Object *comm, int rank, int tag) {
    if (is_peer(comm, rank) && tag >= 0) [[likely]]
        return {comm->comm_state->id, world_rank(*comm, rank), tag};
    if (watched(comm) == nullptr || (rank != MPI_ANY_SOURCE && !is_peer(comm, rank)) ||
        (tag != MPI_ANY_TAG && tag < 0))
        return {};
    return {comm->comm_state->id,
            rank == MPI_ANY_SOURCE ? watch::any_rank : world_rank(*comm, rank),
            tag == MPI_ANY_TAG ? watch::any_tag : tag};
}

void count_by_status(const Object &comm, const MPI_Status &status);

// `status` is the wrapper's own argument, which `forward` reads when it is called.
template <class Function>
[[gnu::always_inline]] inline int receive(Slot &slot, const Function &forward, Object *comm,
                                          int rank, int tag, MPI_Status *&status,
                                          watch::Waiting how = watch::Waiting::single) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.object == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), Form::blocking, rank, nullptr);
    if (from.is_exact()) {
        // The line is found before the wait, when there is time to spare.
        Ledger::Line *line = tracker.ledger.line(from);
        const auto count = [&] { tracker.ledger.count_received(line, from); };
        return block_in_receive(tracker, slot, forward, from, count, how);
    }
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    const auto count = [&] { count_by_status(*comm, *status); };
    const int error = block_in_receive(tracker, slot, forward, from, count, how);
    status = given;
    return error;
}

template <Form form, class Function>
[[gnu::always_inline]] inline int post_receive(Slot &slot, const Function &forward, Object *comm,
                                               int rank, int tag, std::int64_t count, Object *type,
                                               MPI_Request *request) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.object == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), form, rank, request);
    Ledger::Line *line = from.is_exact() ? tracker.ledger.line(from) : nullptr;
    const auto record = [&](int error) {
        watch::Request *made = Recorder{slot, request, form, line}(error);
        if (made != nullptr && from.peer == watch::any_rank) {
            made->peer_map = comm->comm_state->peer_map;
            made->about = comm;
        }
        return made;
    };
    return begin_receive(tracker, forward, record, from, bytes(count, type));
}

int exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag,
             std::int64_t size, int source, int receive_tag, MPI_Status *&status);
int post_exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag,
                  std::int64_t size, int source, int receive_tag, std::int64_t count, Object *type,
                  MPI_Request *request);
int probe(Slot &slot, Forward forward, const Object *comm, int rank, int tag);
int try_matched_probe(Slot &slot, Forward forward, const Object *comm, int source, int tag,
                      const int *flag, MPI_Status *&status);

} // namespace exeunt::pmpi
