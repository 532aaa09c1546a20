// Two threads of rank 0 make communicators from one parent at once.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05 EXEUNT_STALL=0.5 EXEUNT_ON_STALL=abort
// status: 86
// stderr: Make a communicator for each thread
// stderr: two threads are in collectives on MPI_COMM_WORLD at once
#include "hang_test.h"

#include <pthread.h>

static void *duplicate_world(void *copy) {
    MPI_Comm_dup(MPI_COMM_WORLD, copy); // site
    return NULL;
}

int main(int argc, char **argv) {
    MPI_Comm copies[2];
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (world_rank() == 0) {
        pthread_t second;
        CHECK(pthread_create(&second, NULL, duplicate_world, &copies[1]) == 0);
        duplicate_world(&copies[0]);
    }
    receive_from(1 - world_rank());
    return 1;
}
