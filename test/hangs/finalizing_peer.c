// A rank in MPI_Finalize begins nothing more, whatever threads it or its peers have.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
// status: 86
// stderr: deadlock
// stderr: MPI_Finalize
//
// run: collective
// nodes: 1 2
// run: nonblocking
// run: on_second_thread
// run: receive
// run: send
// run: request_of_lone_thread
#include "hang_test.h"

#include <pthread.h>

static void *tick(void *unused) {
    for (;;) usleep(20 * 1000);
    return unused;
}

static void *enter_barrier(void *unused) {
    MPI_Barrier(MPI_COMM_WORLD); // site: collective on_second_thread
    return unused;
}

static void wait_for_rank_1(char **argv) {
    int value = 0;
    pthread_t thread;
    MPI_Request request;
    if (is_run(argv, "collective")) enter_barrier(NULL);
    if (is_run(argv, "receive")) receive_from(1);
    if (is_run(argv, "send")) MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); // site: send
    if (is_run(argv, "on_second_thread")) {
        CHECK(pthread_create(&thread, NULL, enter_barrier, NULL) == 0);
        pthread_join(thread, NULL);
    }
    if (is_run(argv, "nonblocking"))
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
    else
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // site: nonblocking request_of_lone_thread
}

int main(int argc, char **argv) {
    int provided = 0;
    pthread_t ticker;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (world_rank() == 1 || !is_run(argv, "request_of_lone_thread"))
        CHECK(pthread_create(&ticker, NULL, tick, NULL) == 0);
    if (world_rank() == 0) wait_for_rank_1(argv);
    MPI_Finalize();
    return 1;
}
