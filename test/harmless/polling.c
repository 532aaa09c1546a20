// Correct programs in which rank 0 polls in vain for long, while rank 1 waits for it. A stall would
// end them.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.02 EXEUNT_STALL=0.7 EXEUNT_ON_STALL=abort
//
// run: computes
// nodes: 1 2
// run: computes_briefly
// run: computes_between_bursts
// run: other_thread_computes
// run: completes_requests
// run: sends
// run: peer_is_late
// run: gives_up
// nodes: 1 2
// env: EXEUNT_STALL=0

#include "mpi_test.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { stop_tag = 9, many = 200 };

static const double duration = 1.8;

static double cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void compute(double seconds) {
    const double end = cpu_seconds() + seconds;
    while (cpu_seconds() < end) continue;
}

static void *compute_until_cancelled(void *unused) {
    for (;;) pthread_testcancel();
    return unused;
}

static void look_for_stop(void) {
    int stop = 0;
    MPI_Iprobe(1, stop_tag, MPI_COMM_WORLD, &stop, MPI_STATUS_IGNORE);
    CHECK(!stop);
}

static void poll_for_duration(double work, int polls) {
    const double end = MPI_Wtime() + duration;
    while (MPI_Wtime() < end) {
        if (work > 0) compute(work);
        for (int poll = 0; poll < polls; poll++) look_for_stop();
    }
}

// No call blocks, and each round has a failed poll and next to no work.
static void make_slow_progress(int completes) {
    MPI_Request requests[many];
    for (int round = 0; round < many; round++) {
        MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[round]);
        if (completes) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    }
    for (int round = 0, done = 0; round < many; round++) {
        MPI_Request send = MPI_REQUEST_NULL;
        usleep((useconds_t)(duration * 1e6 / many));
        look_for_stop();
        if (completes) {
            MPI_Test(&requests[round], &done, MPI_STATUS_IGNORE);
        } else {
            MPI_Isend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &send);
            MPI_Request_free(&send);
        }
    }
    for (int round = 0; round < many; round++) MPI_Wait(&requests[round], MPI_STATUS_IGNORE);
}

static void keep_busy(char **argv) {
    if (is_run(argv, "computes")) poll_for_duration(0.005, 1);
    if (is_run(argv, "computes_briefly")) poll_for_duration(40e-6, 1);
    if (is_run(argv, "computes_between_bursts")) poll_for_duration(0.01, 40);
    if (is_run(argv, "completes_requests")) make_slow_progress(1);
    if (is_run(argv, "sends")) make_slow_progress(0);
    if (is_run(argv, "gives_up") || is_run(argv, "peer_is_late")) poll_for_duration(0, 1);
    if (is_run(argv, "other_thread_computes")) {
        pthread_t worker;
        CHECK(pthread_create(&worker, NULL, compute_until_cancelled, NULL) == 0);
        poll_for_duration(0, 1);
        CHECK(pthread_cancel(worker) == 0 && pthread_join(worker, NULL) == 0);
    }
}

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (world_rank() == 0) keep_busy(argv);
    if (world_rank() == 1 && is_run(argv, "peer_is_late")) usleep((useconds_t)(duration * 1e6));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return passed();
}
