// Hangs whose cause is not the line at which the job stops, or only one part of it.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
// status: 86
// not-stderr: suspect
//
// run: lone_send
// stderr: waits to send
// stderr: 2 others are
// not-stderr: MPI_Irecv
// not-stderr: for a message
// run: root_runs_ahead
// nodes: 1 2
// stderr: mismatch: 1 rank called MPI_Bcast where 1 called MPI_Barrier
// run: root_finalizes
// stderr: mismatch
// run: root_far_ahead
// env: EXEUNT_STALL=0.3 EXEUNT_ON_STALL=abort
// stderr: different lines first at collective 1
// run: extra_barrier
// nodes: 1 2
// stderr: different lines first at collective 204
// run: extra_barrier_at_end
// stderr: deadlock
// stderr: different lines first at collective 204
// run: usual_branches
// stderr: mismatch
// not-stderr: different lines
#include "hang_test.h"

enum { large = 100000, small_rounds = 20 };

static int out[large];
static int in[large];

static void send_one_too_many(int rank) {
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Irecv(in, large, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, large, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &requests[1]);
    if (rank == 0)
        MPI_Isend(out, large, MPI_INT, 1, 2, MPI_COMM_WORLD, &requests[2]); // site: lone_send
    MPI_Waitall(3 - rank, requests, statuses);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void broadcast_alone(int times) {
    MPI_Comm world = MPI_COMM_WORLD;
    while (times-- > 0)
        MPI_Bcast(out, 1, MPI_INT, 0, world); // site: root_runs_ahead root_far_ahead
}

// The fault follows more collectives than a rank remembers, and lies 40 before the hang.
static void time_uneven_loop(int rank) {
    for (int step = 0; step < 200; step++) MPI_Bcast(out, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int batch = 0; batch < 3 + rank; batch++)
        MPI_Barrier(MPI_COMM_WORLD); // site: extra_barrier extra_barrier_at_end
    for (int phase = 0; phase < 40; phase++) MPI_Barrier(MPI_COMM_WORLD);
}

// Correct, though the ranks call each collective from different lines.
static void branch_on_rank(int rank) {
    if (rank == 0)
        MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int root = 0; root < 2; root++) {
        if (rank == root)
            MPI_Bcast(out, 1, MPI_INT, root, MPI_COMM_WORLD);
        else
            MPI_Bcast(in, 1, MPI_INT, root, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    if (is_run(argv, "lone_send")) {
        send_one_too_many(rank);
    } else if (is_run(argv, "extra_barrier")) {
        time_uneven_loop(rank);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (is_run(argv, "extra_barrier_at_end")) {
        time_uneven_loop(rank);
    } else if (is_run(argv, "usual_branches")) {
        branch_on_rank(rank);
        if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Barrier(MPI_COMM_WORLD); // site: root_runs_ahead root_finalizes root_far_ahead
    } else {
        broadcast_alone(is_run(argv, "root_far_ahead") ? small_rounds : 1);
        if (is_run(argv, "root_runs_ahead")) receive_from(1);
    }
    MPI_Finalize();
    return 1;
}
