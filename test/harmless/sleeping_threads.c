// Ranks that look dormant, until something outside the process wakes a thread. First that thread
// sleeps beside one that is blocked in MPI, and then it is the only thread of its rank.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
//
// run: timeout
// run: alarm
// run: posix_timer
// run: child
// run: handler
// run: early_handler
// needs: mpich
// run: shared
// run: descriptor
#include "../hangs/sleeps.h"

static void *sleep_and_send(void *argv) {
    sleep_somehow(argv, 1);
    send_to(1);
    return NULL;
}

int main(int argc, char **argv) {
    int provided = 0;
    prepare_sleep_before_init(argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (world_rank() == 0) {
        pthread_t sleeper;
        CHECK(pthread_create(&sleeper, NULL, sleep_and_send, argv) == 0);
        receive_from(1);
        pthread_join(sleeper, NULL);
        sleep_and_send(argv);
    } else {
        receive_from(0);
        send_to(0);
        receive_from(0);
    }
    MPI_Finalize();
    return passed();
}
