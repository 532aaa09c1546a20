// A stall says what keeps it from being a proof, and which line caused that. A limit on one thing
// takes no proof from another.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05 EXEUNT_STALL=1 EXEUNT_ON_STALL=abort
// status: 86
//
// run: failed_collective
// stderr: stall
// stderr: a collective failed
// not-stderr: another thread
// run: cancelled_receive
// stderr: stall
// stderr: a cancelled message may be miscounted
// run: generalized
// stderr: stall
// stderr: which Exeunt does not model
// run: other_communicator
// stderr: deadlock
// not-stderr: stall
// run: other_tag
// stderr: deadlock
// not-stderr: stall
// run: finalize_still_compares
// status: 0
// stdout: passed
// stderr: MPI_Bcast
#include "hang_test.h"

static int query(void *state, MPI_Status *status) {
    (void)state, (void)status;
    return MPI_SUCCESS;
}
static int release(void *state) {
    return query(state, NULL);
}
static int cancel(void *state, int complete) {
    (void)complete;
    return query(state, NULL);
}

int main(int argc, char **argv) {
    static int value;
    MPI_Comm failed = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Init(&argc, &argv);
    const int peer = 1 - world_rank();
    MPI_Comm_dup(MPI_COMM_WORLD, &failed);
    MPI_Comm_set_errhandler(failed, MPI_ERRORS_RETURN);
    if (peer == 1) {
        CHECK(MPI_Bcast(&value, 1, MPI_INT, 99, failed) != MPI_SUCCESS); // site: failed_collective
        MPI_Irecv(&value, 1, MPI_INT, peer, 7, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Request_free(&request); // site: cancelled_receive
    }

    if (is_run(argv, "finalize_still_compares")) {
        if (peer == 1)
            MPI_Bcast(&value, 0, MPI_INT, 0, MPI_COMM_WORLD); // site: finalize_still_compares
        MPI_Finalize();
        return passed();
    }
    if (is_run(argv, "generalized")) {
        MPI_Grequest_start(query, release, cancel, NULL, &request); // site: generalized
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (peer == 1) receive_from(peer);
    if (is_run(argv, "failed_collective")) MPI_Barrier(failed);
    if (is_run(argv, "other_communicator")) MPI_Barrier(MPI_COMM_WORLD);
    if (is_run(argv, "cancelled_receive")) MPI_Ssend(&value, 1, MPI_INT, peer, 7, MPI_COMM_WORLD);
    MPI_Ssend(&value, 1, MPI_INT, peer, 8, MPI_COMM_WORLD);
    return 1;
}
