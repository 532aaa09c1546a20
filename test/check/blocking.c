// A program that relies on buffering, or on a collective's early return, deadlocks at any size.
//
// ranks: 2
// env: EXEUNT_CHECK=on EXEUNT_WATCH_DELAY=0.02
// run: legal
// run: send
// status: 86
// stderr: the checking mode caused this wait: it makes MPI_Send synchronous
// stderr: relies on buffering is unsafe
// run: wait_for_send
// status: 86
// stderr: it makes MPI_Isend synchronous
// run: persistent_send
// status: 86
// stderr: it makes MPI_Send_init synchronous
// run: exchange
// status: 86
// stderr: it makes MPI_Sendrecv_replace synchronous
// run: broadcast
// status: 86
// stderr: it makes MPI_Bcast synchronize
// stderr: early return is unsafe
// run: wait_for_broadcast
// status: 86
// stderr: it makes MPI_Ibcast synchronize
// run: receive
// status: 86
// not-stderr: EXEUNT_CHECK
#include "scenarios.h"

static int out;
static int in;

static void take(void) {
    MPI_Recv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

static void send(int wrong) {
    if (rank == 1 && !wrong) take();
    MPI_Send(&out, 1, MPI_INT, 1 - rank, 0, WORLD); // site: send
    if (rank == 0 || wrong) take();
}

static void wait_for_send(int wrong) {
    MPI_Request request;
    MPI_Isend(&out, 1, MPI_INT, 1 - rank, 0, WORLD, &request); // site: wait_for_send
    if (!wrong) take();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (wrong) take();
}

static void persistent_send(int wrong) {
    MPI_Request request;
    MPI_Send_init(&out, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    MPI_Start(&request);
    if (!wrong) take();
    MPI_Wait(&request, MPI_STATUS_IGNORE); // site: persistent_send
    if (wrong) take();
    MPI_Request_free(&request);
}

static void exchange(int wrong) {
    int value = rank;
    const int from = wrong ? MPI_PROC_NULL : 1 - rank;
    MPI_Status got;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, from, 0, WORLD, &got); // site: exchange
    if (wrong) take();
    CHECK(wrong || (value == 1 - rank && got.MPI_SOURCE == from));
}

static void broadcast(int wrong) {
    if (rank == 1 && wrong) take();
    MPI_Bcast(&out, 1, MPI_INT, 0, WORLD); // site: broadcast
    if (rank == 0) MPI_Ssend(&out, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1 && !wrong) take();
}

static void wait_for_broadcast(int wrong) {
    int value = 0;
    MPI_Request request;
    if (rank == 1) take();
    MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request); // site: wait_for_broadcast
    if (wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Ssend(&out, 1, MPI_INT, 1, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// This one hangs without the mode too. A buffered send is the legal way to send first.
static void receive(int wrong) {
    static char space[2 * MPI_BSEND_OVERHEAD];
    void *detached = NULL;
    int size = 0;
    MPI_Buffer_attach(space, sizeof space);
    if (!wrong) MPI_Bsend(&out, 1, MPI_INT, 1 - rank, 0, WORLD);
    take();
    MPI_Buffer_detach(&detached, &size);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {
        SCENARIO(send),     SCENARIO(wait_for_send), SCENARIO(persistent_send),
        SCENARIO(exchange), SCENARIO(broadcast),     SCENARIO(wait_for_broadcast),
        SCENARIO(receive)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
