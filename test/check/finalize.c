// Messages that are never received and requests that are never completed end the job in finalize.
//
// ranks: 2
// env: EXEUNT_CHECK=on
// run: legal
// run: unreceived
// status: 88
// stderr: was never received
// stderr: rank 0 sent 1 MPI_INT to rank 1 with tag 3
// run: unreceived_match
// status: 88
// stderr: matched was never received
// run: incomplete
// status: 88
// stderr: found requests that were never completed
// run: unfenced
// status: 88
// stderr: while an operation on it is pending
#include "scenarios.h"

static int out;
static int in;

// A request that is freed needs no wait.
static void unreceived(int wrong) {
    MPI_Request request;
    if (rank == 0) MPI_Isend(&out, 1, MPI_INT, 1, 3, WORLD, &request); // site: unreceived
    if (rank == 0) MPI_Request_free(&request);
    if (rank == 1 && !wrong) MPI_Recv(&in, 1, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
}

static void unreceived_match(int wrong) {
    MPI_Message message;
    if (rank == 0) return unreceived(0);
    MPI_Mprobe(0, 3, WORLD, &message, MPI_STATUS_IGNORE); // site: unreceived_match
    if (!wrong) MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

// Nor does a persistent request that is not active.
static void incomplete(int wrong) {
    MPI_Request request;
    MPI_Send_init(&out, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    MPI_Isend(&out, 1, MPI_INT, 1 - rank, 0, WORLD, &request); // site: incomplete
    MPI_Recv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (!wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void unfenced(int wrong) {
    int *base = NULL;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&out, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); // site: unfenced
    if (!wrong) MPI_Win_fence(0, window);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {SCENARIO(unreceived), SCENARIO(unreceived_match),
                                   SCENARIO(incomplete), SCENARIO(unfenced)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
