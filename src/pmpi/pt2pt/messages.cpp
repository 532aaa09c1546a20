#include "pmpi/pt2pt/messages.hpp"

namespace exeunt::pmpi {
namespace {

bool is_counted_send(const Object *comm, int destination, int tag) {
    return is_peer(comm, destination) && tag >= 0;
}

} // namespace

int pass_uncounted(Slot &slot, Forward forward, Form form, int rank, MPI_Request *request) {
    // With MPI_PROC_NULL it is complete at once, and must not hide what else a wait needs.
    const bool trivial = rank == MPI_PROC_NULL;
    if (form == Form::blocking) return trivial ? forward() : wait_on_unknown(slot, forward);
    const int error = forward();
    if (watch::Request *record = track(slot, error, request, form == Form::persistent))
        record->wait.set({.kind = trivial ? DependencyKind::engine : DependencyKind::unknown});
    return error;
}

void count_by_status(const Object &comm, const MPI_Status &status) {
    if (is_peer(&comm, status.MPI_SOURCE))
        watch::Ledger::count_received(
            ledger.line(comm.comm_state->id, world_rank(comm, status.MPI_SOURCE), status.MPI_TAG));
}

int exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag, int source,
             int receive_tag, MPI_Status *&status) {
    if (source == MPI_PROC_NULL)
        return send<Form::blocking, SendMode::standard>(slot, forward, comm, destination, send_tag,
                                                        0, nullptr, nullptr);
    if (!is_counted_send(comm, destination, send_tag))
        return receive(slot, forward, comm, source, receive_tag, nullptr, status);
    slot.partner = world_rank(*comm, destination);
    ledger.count_sent(comm->comm_state->id, slot.partner, send_tag);
    return or_inexact([&] {
        return receive(slot, forward, comm, source, receive_tag, nullptr, status,
                       watch::Waiting::exchange);
    });
}

int post_exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag,
                  int source, int receive_tag, MPI_Request *request) {
    if (is_counted_send(comm, destination, send_tag))
        ledger.count_sent(comm->comm_state->id, world_rank(*comm, destination), send_tag);
    if (source != MPI_PROC_NULL && envelope(comm, source, receive_tag).is_exact())
        return or_inexact([&] {
            return post_receive<Form::nonblocking>(slot, forward, comm, source, receive_tag,
                                                   nullptr, request);
        });
    // MPICH gives such a request no status, so a wildcard's match cannot be known.
    if (source != MPI_PROC_NULL) ledger.note_inexact();
    return or_inexact([&] {
        return begin_request(slot, forward, {.kind = DependencyKind::engine}, comm, request);
    });
}

int probe(Slot &slot, Forward forward, const Object *comm, int rank, int tag) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.comm == watch::no_object)
        return pass_uncounted(slot, forward, Form::blocking, rank, nullptr);
    slot.wait.set_receive(from.comm, from.peer, from.tag);
    return block(slot, forward, watch::Waiting::probe);
}

int try_matched_probe(Slot & /*slot*/, Forward forward, const Object *comm, const int *flag,
                      MPI_Status *&status) {
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    const int error = forward();
    if (error == MPI_SUCCESS && *flag != 0 && comm != nullptr) count_by_status(*comm, *status);
    status = given;
    return error;
}

} // namespace exeunt::pmpi
