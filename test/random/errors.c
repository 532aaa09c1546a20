/* Steps in which a call fails and the program goes on. Error classes and the calls of a handler are
 * printed and not checked, since the engine decides them. */
#include "program.h"

enum { too_long = 8 }; /* ints, sent to a receive of one */

static int handler_calls;
static double handler_seconds;

static void count_error(MPI_Comm *comm, int *code, ...) {
    (void)comm;
    (void)code;
    handler_calls++;
    sleep_for(handler_seconds);
}

/* Returns a copy of the communicator on which errors return, perhaps through a slow handler. MPICH
 * raises the errors of some waits on MPI_COMM_WORLD, so that gets the same handler. */
static MPI_Comm begin_handling(Step *step, const Team *team) {
    MPI_Comm comm;
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    const int own_handler = draw_alone(step, 2);
    handler_calls = 0;
    handler_seconds = draw_alone(step, 8) == 0 ? draw_long_delay(step) : 0;
    MPI_Comm_dup(team->comm, &comm);
    if (own_handler) MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (own_handler) MPI_Errhandler_free(&handler);
    return comm;
}

static void end_handling(MPI_Comm comm) {
    if (handler_calls > 0) observe("calls of the handler", handler_calls);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static int call_wrongly(Step *step, MPI_Comm comm, int size) {
    int data = 0;
    MPI_Request request;
    switch (draw_alone(step, 7)) {
    case 0:
        return MPI_Send(&data, 1, MPI_INT, size, step->tag, comm);
    case 1:
        return MPI_Isend(&data, 1, MPI_INT, 0, -7, comm, &request);
    case 2:
        return MPI_Recv(&data, -1, MPI_INT, 0, step->tag, comm, MPI_STATUS_IGNORE);
    case 3:
        return MPI_Ssend(&data, 1, MPI_DATATYPE_NULL, 0, step->tag, comm);
    case 4:
        return MPI_Bcast(&data, 1, MPI_INT, size, comm);
    case 5:
        return MPI_Allreduce(MPI_IN_PLACE, &data, 1, MPI_INT, MPI_OP_NULL, comm);
    default:
        return MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER);
    }
}

/* Some members make a call that the engine refuses, and all then use the communicator. */
void invalid_argument(Step *step, Team *team) {
    Team copy = *team;
    copy.comm = begin_handling(step, team);
    if (draw_alone(step, 2))
        observe("class of a refused call", class_of(call_wrongly(step, copy.comm, copy.size)));
    if (copy.size > 1) token_ring(step, &copy);
    end_handling(copy.comm);
}

/* Above MPI_THREAD_SINGLE, Open MPI 4's MPI_Waitall hangs on a request that failed before it. */
static int waitall_may_hang_on_error(void) {
#ifdef OPEN_MPI
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level != MPI_THREAD_SINGLE;
#else
    return 0;
#endif
}

static int receive_too_little(Step *step, MPI_Comm comm, int from) {
    int data[too_long];
    int result = 0;
    int code = MPI_SUCCESS;
    MPI_Request request;
    MPI_Status status;
    const int way = draw_alone(step, 5);
    if (way == 0) return MPI_Recv(data, 1, MPI_INT, from, step->tag, comm, &status);
    MPI_Irecv(data, 1, MPI_INT, from, step->tag, comm, &request);
    if (way == 1) return MPI_Wait(&request, &status);
    if (way == 2) return MPI_Waitany(1, &request, &result, &status);
    if (way == 3 && !waitall_may_hang_on_error()) return MPI_Waitall(1, &request, &status);
    while (!result && code == MPI_SUCCESS) code = MPI_Test(&request, &result, &status);
    return code;
}

/* A message is too long for its receive, and the next with the same envelope fits. */
void truncated_receive(Step *step, Team *team) {
    if (team->size == 1) return;
    const int sender = draw(step, team->size);
    const int receiver = (sender + 1) % team->size;
    MPI_Comm comm = begin_handling(step, team);
    if (team->rank == sender) {
        send_somehow(step, comm, receiver, too_long, 0);
        maybe_nap(step);
        send_somehow(step, comm, receiver, 1, value_of(step, sender));
    } else if (team->rank == receiver) {
        observe("class of a truncated receive", class_of(receive_too_little(step, comm, sender)));
        receive_somehow(step, comm, sender, step->tag, 1);
    }
    end_handling(comm);
}

/* Open MPI's MPI_Waitall returns as soon as one request has failed, so there the peer can put off
 * the other request until the call has returned. MPICH's waits for all. */
static int waitall_returns_on_error(void) {
#ifdef OPEN_MPI
    return 1;
#else
    return 0;
#endif
}

/* A receive fails in a wait that also holds a synchronous send, which the peer has yet to match. */
void error_beside_pending(Step *step, Team *team) {
    enum { long_tag = 100, pending_tag };
    if (team->size == 1) return;
    const int waiter = draw(step, team->size);
    const int peer = (waiter + 1) % team->size;
    const int in_waitall = draw(step, 3) > 0 && !waitall_may_hang_on_error();
    const int returns_early = !in_waitall || waitall_returns_on_error();
    int data[too_long] = {0};
    MPI_Comm comm = begin_handling(step, team);
    if (team->rank == waiter) {
        int count = 0;
        int indices[2];
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(data, 1, MPI_INT, peer, long_tag, comm, &requests[0]);
        MPI_Issend(NULL, 0, MPI_INT, peer, pending_tag, comm, &requests[1]);
        const int code = in_waitall ? MPI_Waitall(2, requests, statuses)
                                    : MPI_Waitsome(2, requests, &count, indices, statuses);
        observe("class of the wait", class_of(code));
        if (class_of(code) == MPI_ERR_IN_STATUS)
            observe("class of the receive", class_of(statuses[0].MPI_ERROR));
        if (returns_early) send_token(step, comm, peer);
        observe("class of the send", class_of(MPI_Wait(&requests[1], MPI_STATUS_IGNORE)));
    } else if (team->rank == peer) {
        nap(step);
        MPI_Send(data, too_long, MPI_INT, waiter, long_tag, comm);
        if (returns_early)
            receive_token(step, comm, waiter);
        else
            nap(step);
        MPI_Recv(NULL, 0, MPI_INT, waiter, pending_tag, comm, MPI_STATUS_IGNORE);
    }
    end_handling(comm);
}
