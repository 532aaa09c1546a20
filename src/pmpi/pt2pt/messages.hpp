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

// The ledger's line for these arguments, if it is at hand: most are, after their first message.
// It calls nothing, so a wrapper need save no registers for it.
[[gnu::always_inline]] inline Ledger::Line *known_line(const Object *comm, int rank, int tag) {
    if (!is_peer(comm, rank)) [[unlikely]]
        return nullptr;
    // No line has an unknown rank or a negative tag.
    return tracker.ledger.line_at_home({comm->comm_state->id, known_world_rank(*comm, rank), tag});
}

// Negative if the engine has yet to be asked.
inline std::int64_t known_size(const Object *type) {
    return type == nullptr ? Object::unknown_size : type->size.get();
}

template <SendMode mode, class Function>
[[gnu::always_inline]] inline int send_blocking(Slot &slot, const Function &forward,
                                                const Envelope &to, std::int64_t size) {
    const auto logged = [&] {
        const int error = forward();
        slot.sends.note(slot.site(), slot.wait);
        return error;
    };
    return block_in_send(tracker, slot, logged, mode, to, size);
}

template <Form form, SendMode mode, class Function, class Key>
[[gnu::always_inline]] inline int post_send(Slot &slot, const Function &forward, const Key &to,
                                            std::uint64_t number, std::int64_t size,
                                            MPI_Request *request) {
    const int error =
        begin_send(tracker, forward, Recorder{slot, request, form}, mode, to, number, size);
    if constexpr (form == Form::nonblocking)
        slot.sends.note(slot.site(), Envelope(to), number, size);
    return error;
}

template <Form form, SendMode mode>
[[gnu::noinline]] EXEUNT_HOT int look_up_and_send(Slot &slot, Forward forward, Object *comm,
                                                  int rank, int tag, std::int64_t count,
                                                  Object *type, MPI_Request *request) {
    if (!is_peer(comm, rank) || tag < 0) [[unlikely]]
        return pass_uncounted(slot, forward, form, rank, request);
    const Envelope to{comm->comm_state->id, world_rank(*comm, rank), tag};
    const std::int64_t size = bytes(count, type);
    if constexpr (form == Form::blocking) return send_blocking<mode>(slot, forward, to, size);
    const std::uint64_t number = form == Form::persistent ? 0 : tracker.ledger.count_sent(to);
    return post_send<form, mode>(slot, forward, to, number, size, request);
}

template <Form form, SendMode mode, class Function>
[[gnu::always_inline]] inline int send(Slot &slot, const Function &forward, Object *comm, int rank,
                                       int tag, std::int64_t count, Object *type,
                                       MPI_Request *request) {
    if constexpr (mode == SendMode::buffered) has_unattended_sends = true;
    const std::int64_t size = known_size(type);
    if (form != Form::persistent && size >= 0 && is_peer(comm, rank)) [[likely]] {
        const Envelope to{comm->comm_state->id, known_world_rank(*comm, rank), tag};
        if constexpr (form == Form::blocking) {
            if (to.is_exact()) [[likely]]
                return send_blocking<mode>(slot, forward, to, wrapping_product(count, size));
        } else if (Ledger::Line *line = tracker.ledger.line_at_home(to)) [[likely]] {
            return post_send<form, mode>(slot, forward, *line, Ledger::count_sent(*line),
                                         wrapping_product(count, size), request);
        }
    }
    return look_up_and_send<form, mode>(slot, copy_of(forward), comm, rank, tag, count, type,
                                        request);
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

// Here and below, `status` is the wrapper's own argument, which `forward` reads when it is called.
int look_up_and_receive(Slot &slot, Forward forward, Object *comm, int rank, int tag,
                        MPI_Status *&status, watch::Waiting how);

template <class Function>
[[gnu::always_inline]] inline int receive(Slot &slot, const Function &forward, Object *comm,
                                          int rank, int tag, MPI_Status *&status,
                                          watch::Waiting how = watch::Waiting::single) {
    Ledger::Line *line = known_line(comm, rank, tag);
    if (line == nullptr) [[unlikely]]
        return look_up_and_receive(slot, copy_of(forward), comm, rank, tag, status, how);
    const auto count = [line] { Ledger::count_received(*line); };
    return block_in_receive(tracker, slot, forward, Envelope(*line), count, how);
}

int look_up_and_post_receive(Slot &slot, Forward forward, Form form, Object *comm, int rank,
                             int tag, std::int64_t count, Object *type, MPI_Request *request);

template <Form form, class Function>
[[gnu::always_inline]] inline int post_receive(Slot &slot, const Function &forward, Object *comm,
                                               int rank, int tag, std::int64_t count, Object *type,
                                               MPI_Request *request) {
    const std::int64_t size = known_size(type);
    Ledger::Line *line = size < 0 ? nullptr : known_line(comm, rank, tag);
    if (line == nullptr) [[unlikely]]
        return look_up_and_post_receive(slot, copy_of(forward), form, comm, rank, tag, count, type,
                                        request);
    return begin_receive(tracker, forward, Recorder{slot, request, form, line}, *line,
                         wrapping_product(count, size));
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
