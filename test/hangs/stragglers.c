// Ranks wait for one that makes no MPI call, and for ones that only look as if they made none.
//
// ranks: 3
// env: EXEUNT_WATCH_DELAY=0.05 EXEUNT_STRAGGLER=0.5 EXEUNT_REPORT_DIR=reports
//
// run: loops
// nodes: 1 2
// env: EXEUNT_ON_STRAGGLER=abort
// status: 86
// stderr: straggler (a guess): rank 2 has kept 2 ranks waiting
// stderr: rank 2 computes in iterate
// run: finalize
// env: EXEUNT_ON_STRAGGLER=abort
// status: 86
// stderr: MPI_Finalize
// stderr: rank 2 sleeps in pause
// run: slow
// stderr: so the job goes on
// run: never
// env: EXEUNT_STRAGGLER=0 EXEUNT_ON_STRAGGLER=abort
// run: all_compute
// env: EXEUNT_STRAGGLER=1 EXEUNT_ON_STRAGGLER=abort
// run: communicates
// env: EXEUNT_STRAGGLER=1 EXEUNT_ON_STRAGGLER=abort
// run: tests_while_it_works
// env: EXEUNT_STRAGGLER=1 EXEUNT_ON_STRAGGLER=abort
// run: begins_requests
// env: EXEUNT_STRAGGLER=1 EXEUNT_ON_STRAGGLER=abort
#include "hang_test.h"

#include <glob.h>

static volatile double residual = 1;

static void iterate(void) {
    while (residual > 0) residual = residual / 2 + 1; // site: loops
}

static size_t reports_saved(void) {
    glob_t found = {0};
    glob("reports/straggler-*.json", 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void work_for(double seconds) {
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < seconds;) residual = residual + 1;
}

// Each takes about twice EXEUNT_STRAGGLER.
static void use_mpi_now_and_then(char **argv) {
    enum { rounds = 40 };
    static int words[rounds];
    MPI_Request requests[rounds];
    int done = 0;
    if (is_run(argv, "tests_while_it_works"))
        MPI_Irecv(words, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    for (int round = 0; round < rounds; round++) {
        work_for(0.05);
        if (is_run(argv, "communicates")) MPI_Barrier(MPI_COMM_SELF);
        if (is_run(argv, "begins_requests"))
            MPI_Isend(&words[round], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[round]);
        if (is_run(argv, "tests_while_it_works")) MPI_Test(requests, &done, MPI_STATUS_IGNORE);
    }
    for (int round = 0; round < rounds && is_run(argv, "begins_requests"); round++) {
        MPI_Recv(&done, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[round], MPI_STATUS_IGNORE);
    }
    if (is_run(argv, "tests_while_it_works")) {
        MPI_Send(&done, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
}

static void straggle(char **argv) {
    if (is_run(argv, "loops")) {
        iterate(); // site: loops
    } else if (is_run(argv, "finalize")) {
        pause(); // site: finalize
    } else if (is_run(argv, "slow")) {
        while (reports_saved() == 0) CHECK(usleep(100 * 1000) == 0);
        CHECK(sleep(1) == 0 && reports_saved() == 1);
    } else if (is_run(argv, "never")) {
        sleep(1);
    } else if (!is_run(argv, "all_compute")) {
        use_mpi_now_and_then(argv);
    }
}

// Rank 0 waits for rank 2 only through rank 1.
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    if (is_run(argv, "all_compute")) sleep(2);
    if (rank == 2) straggle(argv);
    if (!is_run(argv, "finalize")) {
        if (rank < 2) receive_from(rank + 1); // site: loops slow
        if (rank > 0) send_to(rank - 1);
    }
    MPI_Finalize();
    return passed();
}
