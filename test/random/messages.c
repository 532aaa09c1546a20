/* Steps of point-to-point messages. */
#include "program.h"

void send_somehow(Step *step, MPI_Comm comm, int to, int length, int value) {
    int *data = filled(length, value);
    MPI_Request request = MPI_REQUEST_NULL;
    switch (draw_alone(step, 5)) {
    case 0:
        MPI_Send(data, length, MPI_INT, to, step->tag, comm);
        break;
    case 1:
        MPI_Ssend(data, length, MPI_INT, to, step->tag, comm);
        break;
    case 2:
        MPI_Isend(data, length, MPI_INT, to, step->tag, comm, &request);
        break;
    case 3:
        MPI_Issend(data, length, MPI_INT, to, step->tag, comm, &request);
        break;
    default:
        MPI_Send_init(data, length, MPI_INT, to, step->tag, comm, &request);
        MPI_Start(&request);
    }
    if (request != MPI_REQUEST_NULL) complete(step, 1, &request);
    if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
    free(data);
}

/* Returns the sender, whose value the message must hold. */
int receive_somehow(Step *step, MPI_Comm comm, int from, int tag, int length) {
    int *data = filled(length, -1);
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    switch (draw_alone(step, 4)) {
    case 0:
        MPI_Recv(data, length, MPI_INT, from, tag, comm, &status);
        break;
    case 1:
        MPI_Irecv(data, length, MPI_INT, from, tag, comm, &request);
        maybe_nap(step);
        MPI_Wait(&request, &status);
        break;
    case 2:
        MPI_Probe(from, tag, comm, &status);
        MPI_Recv(data, length, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, comm, &status);
        break;
    default:
        MPI_Mprobe(from, tag, comm, &message, &status);
        maybe_nap(step);
        MPI_Mrecv(data, length, MPI_INT, &message, &status);
    }
    CHECK(status.MPI_TAG == step->tag);
    check_and_free(data, length, value_of(step, status.MPI_SOURCE));
    return status.MPI_SOURCE;
}

/* A token goes round, so all but one rank wait, each for the one before. */
void token_ring(Step *step, Team *team) {
    const int first = draw(step, team->size);
    const int length = draw_length(step);
    const int value = value_of(step, team->rank);
    const int from = draw_alone(step, 3) == 0 ? MPI_ANY_SOURCE : before(team, 1);
    const int tag = from != MPI_ANY_SOURCE && draw_alone(step, 2) ? MPI_ANY_TAG : step->tag;
    if (team->rank == first) send_somehow(step, team->comm, after(team, 1), length, value);
    CHECK(receive_somehow(step, team->comm, from, tag, length) == before(team, 1));
    maybe_nap(step);
    if (team->rank != first) send_somehow(step, team->comm, after(team, 1), length, value);
}

static void all_to_one(Step *step, Team *team) {
    const int root = draw(step, team->size);
    const int length = draw_length(step);
    const int tag = draw(step, 2) ? MPI_ANY_TAG : step->tag;
    if (team->rank == root) {
        int heard = 1 << root;
        for (int left = team->size - 1; left > 0; left--)
            heard |= 1 << receive_somehow(step, team->comm, MPI_ANY_SOURCE, tag, length);
        CHECK(heard == (1 << team->size) - 1);
    } else {
        send_somehow(step, team->comm, root, length, value_of(step, team->rank));
    }
    if (tag == MPI_ANY_TAG) MPI_Barrier(team->comm); /* or a later step's message could match */
}

static void shift(Step *step, Team *team) {
    const int distance = draw(step, team->size);
    const int length = draw_length(step);
    const int to = after(team, distance);
    const int from = before(team, distance);
    int *data = filled(length, value_of(step, team->rank));
    if (draw_alone(step, 2)) {
        MPI_Sendrecv_replace(data, length, MPI_INT, to, step->tag, from, step->tag, team->comm,
                             MPI_STATUS_IGNORE);
    } else {
        int *sent = data;
        data = filled(length, -1);
        MPI_Sendrecv(sent, length, MPI_INT, to, step->tag, data, length, MPI_INT, from, step->tag,
                     team->comm, MPI_STATUS_IGNORE);
        free(sent);
    }
    check_and_free(data, length, value_of(step, from));
}

/* Several messages with one envelope, which some later step completes. */
static void burst(Step *step, Team *team) {
    const int distance = draw(step, team->size);
    const int from = before(team, distance);
    for (int left = 1 + draw(step, 3); left > 0; left--) {
        const int length = draw_length(step);
        const int value = value_of(step, team->rank) + left;
        int *in = filled(length, -1);
        int *out = filled(length, value);
        MPI_Irecv(in, length, MPI_INT, from, step->tag, team->comm,
                  leave_pending(step, in, length, value_of(step, from) + left));
        maybe_nap(step);
        (draw_alone(step, 2) ? MPI_Isend : MPI_Issend)(out, length, MPI_INT, after(team, distance),
                                                       step->tag, team->comm,
                                                       leave_pending(step, out, length, value));
    }
}

static void persistent_halo(Step *step, Team *team) {
    int in = -1;
    int out = -1;
    MPI_Request requests[2];
    MPI_Recv_init(&in, 1, MPI_INT, draw_alone(step, 2) ? MPI_ANY_SOURCE : before(team, 1),
                  step->tag, team->comm, &requests[0]);
    MPI_Ssend_init(&out, 1, MPI_INT, after(team, 1), step->tag, team->comm, &requests[1]);
    for (int round = draw(step, 4); round > 0; round--) {
        out = value_of(step, team->rank) + round;
        MPI_Startall(2, requests);
        maybe_nap(step);
        complete(step, 2, requests);
        CHECK(in == value_of(step, before(team, 1)) + round);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* A receive that nobody answers stands beside one that is answered, and is then cancelled. */
static void cancelled_receive(Step *step, Team *team) {
    enum { unused_tag = 0 };
    int in[2] = {-1, -1};
    int index = -1;
    int cancelled = 0;
    MPI_Request requests[2];
    MPI_Status status;
    MPI_Irecv(&in[0], 1, MPI_INT, after(team, 1), unused_tag, team->comm, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_INT, before(team, 1), step->tag, team->comm, &requests[1]);
    send_somehow(step, team->comm, after(team, 1), 1, value_of(step, team->rank));
    MPI_Waitany(2, requests, &index, &status);
    CHECK(index == 1 && in[1] == value_of(step, before(team, 1)));
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

/* Every rank sends first, which only a buffered send makes safe. */
static void buffered_ring(Step *step, Team *team) {
    const int length = draw_length(step);
    int bytes = length * (int)sizeof(int) + MPI_BSEND_OVERHEAD;
    void *buffer = malloc(bytes);
    int *data = filled(length, value_of(step, team->rank));
    MPI_Buffer_attach(buffer, bytes);
    MPI_Bsend(data, length, MPI_INT, after(team, 1), step->tag, team->comm);
    maybe_nap(step);
    receive_somehow(step, team->comm, before(team, 1), step->tag, length);
    MPI_Buffer_detach(&buffer, &bytes);
    free(buffer);
    free(data);
}

void message_step(Step *step, Team *team) {
    static void (*const kinds[])(Step *, Team *) = {
        token_ring, token_ring,      all_to_one,        shift,
        burst,      persistent_halo, cancelled_receive, buffered_ring};
    if (team->size > 1) kinds[draw(step, COUNT_OF(kinds))](step, team);
}
