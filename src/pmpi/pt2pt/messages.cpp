#include "pmpi/pt2pt/messages.hpp"
#include "pmpi/request/polling.hpp"

namespace exeunt::pmpi {
namespace {

// Counts the send of an exchange, around the `rest` of it.
template <class Function>
int with_send(Slot &slot, const Object *comm, int destination, int tag, std::int64_t size,
              const Function &rest) {
    if (!is_peer(comm, destination) || tag < 0) return rest(watch::Waiting::single);
    const Envelope to{comm->comm_state->id, world_rank(*comm, destination), tag};
    slot.partner = to.peer;
    slot.wait.bytes = size;
    slot.sends.note(slot.site(), to, tracker.ledger.count_sent(to), size);
    return watch::on_failure(
        [&] { return rest(watch::Waiting::exchange); },
        [&] { limit_proof(tracker.limits.messages(to), LimitReason::failed_message); });
}

} // namespace

int pass_uncounted(Slot &slot, Forward forward, Form form, int rank, MPI_Request *request) {
    // With MPI_PROC_NULL it is complete at once, and must not hide what else a wait needs.
    const LimitReason limit = rank == MPI_PROC_NULL ? LimitReason::none : LimitReason::other_job;
    if (form != Form::blocking) return begin_unmodelled(slot, forward, limit, request, form);
    return limit == LimitReason::none ? forward() : block_unmodelled(slot, forward, limit);
}

void count_by_status(const Object &comm, const MPI_Status &status) {
    if (is_peer(&comm, status.MPI_SOURCE))
        tracker.ledger.count_received(
            {comm.comm_state->id, world_rank(comm, status.MPI_SOURCE), status.MPI_TAG});
}

EXEUNT_HOT int look_up_and_receive(Slot &slot, Forward forward, Object *comm, int rank, int tag,
                                   MPI_Status *&status, watch::Waiting how) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.object == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, forward, Form::blocking, rank, nullptr);
    if (from.is_exact()) {
        // Where to count it is found before the wait, when there is time to spare.
        const auto receive_into = [&](auto &&account) {
            const auto count = [&] { Ledger::count_received(account); };
            return block_in_receive(tracker, slot, forward, from, count, how);
        };
        Ledger::Line *line = tracker.ledger.line(from);
        return line != nullptr ? receive_into(*line) : receive_into(tracker.ledger.share_of(from));
    }
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    const auto count = [&] { count_by_status(*comm, *status); };
    const int error = block_in_receive(tracker, slot, forward, from, count, how);
    status = given;
    return error;
}

EXEUNT_HOT int look_up_and_post_receive(Slot &slot, Forward forward, Form form, Object *comm,
                                        int rank, int tag, std::int64_t count, Object *type,
                                        MPI_Request *request) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.object == watch::no_object) [[unlikely]]
        return pass_uncounted(slot, forward, form, rank, request);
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
             std::int64_t size, int source, int receive_tag, MPI_Status *&status) {
    if (source == MPI_PROC_NULL)
        return send<Form::blocking, SendMode::standard>(slot, forward, comm, destination, send_tag,
                                                        size, find<Kind::datatype>(MPI_BYTE),
                                                        nullptr);
    return with_send(slot, comm, destination, send_tag, size, [&](watch::Waiting how) {
        return receive(slot, forward, comm, source, receive_tag, status, how);
    });
}

int post_exchange(Slot &slot, Forward forward, Object *comm, int destination, int send_tag,
                  std::int64_t size, int source, int receive_tag, std::int64_t count, Object *type,
                  MPI_Request *request) {
    return with_send(slot, comm, destination, send_tag, size, [&](watch::Waiting /*how*/) {
        const Envelope from = envelope(comm, source, receive_tag);
        if (from.is_exact())
            return post_receive<Form::nonblocking>(slot, forward, comm, source, receive_tag, count,
                                                   type, request);
        // MPICH gives such a request no status, so a wildcard's match cannot be known.
        if (from.object != watch::no_object)
            limit_proof(tracker.limits.messages(from), LimitReason::unknown_match);
        return begin_request(slot, forward, {}, comm, request);
    });
}

int probe(Slot &slot, Forward forward, const Object *comm, int rank, int tag) {
    const Envelope from = envelope(comm, rank, tag);
    if (from.object == watch::no_object)
        return pass_uncounted(slot, forward, Form::blocking, rank, nullptr);
    slot.wait.set_receive(from);
    return block(slot, forward, watch::Waiting::probe);
}

int try_matched_probe(Slot &slot, Forward forward, const Object *comm, int source, int tag,
                      const int *flag, MPI_Status *&status) {
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    const int error = try_probe(slot, forward, comm, source, tag, flag);
    if (error == MPI_SUCCESS && *flag != 0 && comm != nullptr) {
        slot.polls().note_progress();
        count_by_status(*comm, *status);
    }
    status = given;
    return error;
}

} // namespace exeunt::pmpi
