// A stall says what could wake a sleeping thread.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05 EXEUNT_STALL=0.3 EXEUNT_ON_STALL=abort
// status: 86
// stderr: stall
//
// run: timeout
// stderr: on rank 0, another thread sleeps with a timeout
// run: alarm
// stderr: on rank 0, a timer is armed
// run: posix_timer
// stderr: on rank 0, a timer is armed
// run: child
// stderr: on rank 0, a child process
// run: handler
// stderr: on rank 0, a signal handler
// run: early_handler
// needs: mpich
// stderr: on rank 0, a signal handler
// run: shared
// stderr: on rank 0, another thread waits on memory
// run: descriptor
// stderr: on rank 0, another thread waits for I/O
#include "sleeps.h"

static void *sleep_for_an_hour(void *argv) {
    sleep_somehow(argv, 3600);
    return NULL;
}

int main(int argc, char **argv) {
    int provided = 0;
    pthread_t sleeper;
    prepare_sleep_before_init(argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (world_rank() == 0) CHECK(pthread_create(&sleeper, NULL, sleep_for_an_hour, argv) == 0);
    receive_from(1 - world_rank());
    return 1;
}
