// A message that is too large is explained with both sizes and both lines.
//
// ranks: 2
// status: failure
//
// run: blocking
// nodes: 1 2
// stderr: a message of 40 bytes does not fit the receive buffer of 16 bytes
// stderr: rank 1 sent the message, with tag 3, by MPI_Send
// run: wildcard
// stderr: a message of 40 bytes does not fit the receive buffer of 16 bytes
// run: one-of-many
// stderr: a message of 40 bytes does not fit the receive buffer of 16 bytes
// run: exchange
// stderr: a message of 40 bytes does not fit the receive buffer of 16 bytes
// run: persistent
// stderr: a message of 40 bytes does not fit the receive buffer of 16 bytes
// run: derived
// stderr: a message of 48 bytes does not fit the receive buffer of 16 bytes
// run: collective
// stderr: rank 0 passed 40 bytes, and this rank 16 bytes
// run: no-watch
// env: EXEUNT_WATCH=off
// stderr: does not fit the receive buffer of 16 bytes
// not-stderr: sent the message
// run: stopped-sender
// stderr: does not fit the receive buffer of 16 bytes
// not-stderr: sent the message
#include "mpi_test.h"

#include <signal.h>
#include <unistd.h>

static int words[64];

// The calls that fit come before and after, with the same tag, and must not be blamed.
static void send_three(void) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Send(words, 20, MPI_INT, 0, 3, world);
    MPI_Send(words, 10, MPI_INT, 0, 3, world); // site: blocking wildcard one-of-many
    MPI_Send(words, 30, MPI_INT, 0, 3, world);
}

static void receive_in_turn(int from, int tag) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Status status;
    MPI_Recv(words, 20, MPI_INT, from, tag, world, &status);
    MPI_Recv(words, 4, MPI_INT, from, tag, world, &status); // site: blocking wildcard no-watch
}

static void receive_at_once(void) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request all[3];
    MPI_Status statuses[3];
    MPI_Irecv(words, 20, MPI_INT, 1, 3, world, &all[0]);
    MPI_Irecv(words + 20, 4, MPI_INT, 1, 3, world, &all[1]); // site: one-of-many
    MPI_Irecv(words + 24, 30, MPI_INT, 1, 3, world, &all[2]);
    MPI_Waitall(3, all, statuses); // site: one-of-many
}

static void exchange(int rank) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Status *none = MPI_STATUS_IGNORE;
    int *in = words + 32;
    if (rank == 0)
        MPI_Sendrecv(words, 1, MPI_INT, 1, 0, in, 4, MPI_INT, 1, 0, world, none);
    else
        MPI_Sendrecv_replace(words, 10, MPI_INT, 0, 0, 0, 0, world, none); // site: exchange
}

static void start_persistent(int rank) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Recv_init(words, 4, MPI_INT, 1, 0, world, &request); // site: persistent
    else
        MPI_Send_init(words, 10, MPI_INT, 0, 0, world, &request); // site: persistent
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void send_derived(int rank) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype pair = MPI_DATATYPE_NULL, strided = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_vector(3, 2, 5, pair, &strided);
    MPI_Type_commit(&strided);
    if (rank == 0)
        MPI_Recv(words, 4, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE); // site: derived
    else
        MPI_Send(words, 1, strided, 0, 0, world); // site: derived
}

// With any other root, MPICH passes the data through rank 0, and both ranks fail.
__attribute__((noinline)) static int share(int count) {
    return MPI_Bcast(words, count, MPI_INT, 0, MPI_COMM_WORLD) + 1; // site: collective
}

// Rank 1 has stopped by the time that its message is received.
static void receive_from_stopped(int rank) {
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Send(words, 10, MPI_INT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Probe(1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(kill(pid, SIGSTOP) == 0);
    usleep(200 * 1000);
    MPI_Recv(words, 4, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: stopped-sender
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    if (is_run(argv, "exchange")) {
        exchange(rank);
    } else if (is_run(argv, "persistent")) {
        start_persistent(rank);
    } else if (is_run(argv, "derived")) {
        send_derived(rank);
    } else if (is_run(argv, "stopped-sender")) {
        receive_from_stopped(rank);
    } else if (is_run(argv, "collective")) {
        if (rank == 0) share(10); // site: collective
        share(4);                 // site: collective
    } else if (rank == 1) {
        send_three();
    } else if (is_run(argv, "one-of-many")) {
        receive_at_once();
    } else if (is_run(argv, "wildcard")) {
        receive_in_turn(MPI_ANY_SOURCE, MPI_ANY_TAG);
    } else {
        receive_in_turn(1, 3);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
