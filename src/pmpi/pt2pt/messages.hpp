// Point to point: the ledger counts a message when its send begins and when its receive ends.
#pragma once

#include "pmpi/arg_cache.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

using watch::ledger;

enum class SendMode : std::uint8_t { standard, synchronous, buffered };

// Whether a send may still be under way after the program has stopped waiting for it.
inline constinit Relaxed<bool> has_unattended_sends{false};

// A call that fails, or whose error handler throws, leaves the counts in doubt.
template <class Function>
[[gnu::always_inline]] inline int or_inexact(const Function &function) {
    ScopeExit inexact([] { ledger.note_inexact(); });
    const int error = function();
    if (error == MPI_SUCCESS) [[likely]]
        inexact.dismiss();
    return error;
}

// For MPI_PROC_NULL, an invalid rank or tag, or a communicator that the watch cannot follow.
[[gnu::cold]] int pass_uncounted(Slot &slot, Forward forward, Form form, int rank,
                                 MPI_Request *request);

// What a message is matched by, in the watch's terms.
struct Envelope {
    watch::ObjectId comm = watch::no_object; // none: it is not counted
    int peer = watch::any_rank;
    int tag = watch::any_tag;

    [[nodiscard]] bool is_exact() const { return (peer | tag) >= 0; }
};

// For the next message with these arguments. `type` may be null.
[[gnu::always_inline]] inline void cache_p2p(Object &comm, Object *type, int rank,
                                             const Envelope &envelope, watch::Ledger::Line &line) {
    if (concurrent || type == nullptr || !type->is_live() ||
        !watch::Ledger::is_own(line, envelope.comm))
        return;
    p2p_cache.keep({from_handle<MPI_Comm>(comm.handle), from_handle<MPI_Datatype>(type->handle),
                    rank, envelope.tag},
                   {&line, envelope.comm, bytes(1, type), envelope.peer}, comm, *type);
}

template <SendMode mode>
[[gnu::always_inline]] inline void set_send(watch::WaitRecord &wait, const Envelope &to,
                                            std::uint64_t ordinal, std::int64_t size) {
    using watch::Certainty;
    wait.set_send(mode == SendMode::standard      ? Certainty::unless_buffered
                  : mode == SendMode::synchronous ? Certainty::sure
                                                  : Certainty::maybe_done,
                  to.comm, to.peer, to.tag, ordinal, size);
}

template <Form form, SendMode mode, class Function>
[[gnu::always_inline]] inline int send_counted(Slot &slot, const Function &forward,
                                               const Envelope &to, std::uint64_t ordinal,
                                               std::int64_t size, MPI_Request *request) {
    if constexpr (form == Form::blocking) {
        set_send<mode>(slot.wait, to, ordinal, size);
        return or_inexact([&] { return block(slot, forward); });
    } else {
        const int error = or_inexact(forward);
        if (watch::Request *record = track(slot, error, request, form == Form::persistent)) {
            set_send<mode>(record->wait, to, ordinal, size);
            if constexpr (form == Form::persistent) record->counts_send = true;
        }
        return error;
    }
}

template <Form form, SendMode mode, class Function>
[[gnu::always_inline]] inline int send(Slot &slot, const Function &forward, Object *comm, int rank,
                                       int tag, std::int64_t count, Object *type,
                                       MPI_Request *request) {
    if constexpr (mode == SendMode::buffered) has_unattended_sends = true;
    if (!is_peer(comm, rank) || tag < 0) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), form, rank, request);
    const Envelope to{comm->comm_state->id, world_rank(*comm, rank), tag};
    std::uint64_t ordinal = 0;
    if constexpr (form != Form::persistent) {
        watch::Ledger::Line &line = ledger.line(to.comm, to.peer, tag);
        cache_p2p(*comm, type, rank, to, line);
        ordinal = watch::Ledger::count_sent(line, to.comm);
    }
    return send_counted<form, mode>(slot, forward, to, ordinal, bytes(count, type), request);
}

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

// The line is found before the wait, when there is time to spare.
template <class Function>
[[gnu::always_inline]] inline int receive_exact(Slot &slot, const Function &forward,
                                                const Envelope &from, watch::Ledger::Line &line,
                                                watch::Waiting how) {
    slot.wait.set_receive(from.comm, from.peer, from.tag);
    const int error = or_inexact([&] { return block(slot, forward, how); });
    if (error == MPI_SUCCESS) [[likely]]
        watch::Ledger::count_received(line);
    return error;
}

// `status` is the wrapper's own argument, which `forward` reads when it is called.
template <class Function>
[[gnu::always_inline]] inline int receive(Slot &slot, const Function &forward, Object *comm,
                                          int rank, int tag, Object *type, MPI_Status *&status,
                                          watch::Waiting how = watch::Waiting::single) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.comm == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), Form::blocking, rank, nullptr);
    if (from.is_exact()) {
        watch::Ledger::Line &line = ledger.line(from.comm, from.peer, tag);
        cache_p2p(*comm, type, rank, from, line);
        return receive_exact(slot, forward, from, line, how);
    }
    slot.wait.set_receive(from.comm, from.peer, from.tag);
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    const int error = or_inexact([&] { return block(slot, forward, how); });
    if (error == MPI_SUCCESS) count_by_status(*comm, *status);
    status = given;
    return error;
}

// The record of a receive that has just been posted, if there is one.
[[gnu::always_inline]] inline watch::Request *track_receive(const Slot &slot, int error, Form form,
                                                            const Envelope &from,
                                                            const MPI_Request *request) {
    watch::Request *record = track(slot, error, request, form == Form::persistent);
    if (record != nullptr) [[likely]]
        record->wait.set_receive(from.comm, from.peer, from.tag);
    else
        ledger.note_inexact();
    return record;
}

template <Form form, class Function>
[[gnu::always_inline]] inline int post_exact(Slot &slot, const Function &forward,
                                             const Envelope &from, watch::Ledger::Line &line,
                                             MPI_Request *request) {
    const int error = forward();
    if (watch::Request *record = track_receive(slot, error, form, from, request))
        record->line = &line;
    return error;
}

template <Form form, class Function>
[[gnu::always_inline]] inline int post_receive(Slot &slot, const Function &forward, Object *comm,
                                               int rank, int tag, Object *type,
                                               MPI_Request *request) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.comm == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, copy_of(forward), form, rank, request);
    if (from.is_exact()) {
        watch::Ledger::Line &line = ledger.line(from.comm, from.peer, tag);
        cache_p2p(*comm, type, rank, from, line);
        return post_exact<form>(slot, forward, from, line, request);
    }
    const int error = forward();
    watch::Request *record = track_receive(slot, error, form, from, request);
    if (record != nullptr && from.peer == watch::any_rank) {
        record->peer_map = comm->comm_state->peer_map;
        record->about = comm;
    }
    return error;
}

int exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag, int source,
             int receive_tag, MPI_Status *&status);
int post_exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag,
                  int source, int receive_tag, MPI_Request *request);
int probe(Slot &slot, Forward forward, const Object *comm, int rank, int tag);
int try_matched_probe(Slot &slot, Forward forward, const Object *comm, const int *flag,
                      MPI_Status *&status);

} // namespace exeunt::pmpi
