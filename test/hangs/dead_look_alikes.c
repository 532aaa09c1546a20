// Jobs that look as if they waited for a dead rank, and must run on.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
// timeout: 60
//
// The rank loses a thread that has called MPI and a forked child, and then is stopped.
// run: alive
// nodes: 1 2
//
// The rank's process goes on as another program, and counts as dead only when that has ended.
// run: exec
// needs: mpich
// status: 86
// stdout: the other program finished
// stderr: rank 1 died
//
// The dead rank has done its part of a reduction, in which the root waits for a slow rank.
// run: survivors_finish
// needs: mpich
// ranks: 3
// status: 7
// stdout: passed
// not-stderr: died
//
// The dead rank has sent its message, and the same MPI_Waitall goes on for a slow rank's.
// run: one_of_two_requests
// needs: mpich
// ranks: 3
// status: 7
// stdout: passed
// not-stderr: died
//
// Or MPI_Sendrecv goes on until a slow rank receives.
// run: half_of_an_exchange
// needs: mpich
// ranks: 3
// status: 7
// stdout: passed
// not-stderr: died
#include "hidden_death.h"

#include <pthread.h>

static void *send_and_end(void *unused) {
    send_to(0);
    return unused;
}

static void seem_dead(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, send_and_end, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    if (fork() == 0) raise(SIGKILL);
    wait(NULL);
    const pid_t rank = getpid();
    if (fork() == 0) {
        kill(rank, SIGSTOP);
        outlast_a_death();
        _exit(kill(rank, SIGCONT));
    }
    wait(NULL);
    send_to(0);
}

static void finish_without_the_dead_rank(void) {
    passed();
    outlast_the_watch(); // the launcher reads what was printed
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void receive_from_a_dead_and_a_slow_rank(void) {
    const int own = world_rank();
    int words[2] = {0, 0};
    if (own == 1) outlast_a_death(), outlast_a_stall();
    if (own != 0) MPI_Ssend(&own, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (own == 2) raise(SIGKILL);
    if (own == 1) compute_for_ever();
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int peer = 1; peer <= 2; peer++)
        MPI_Irecv(&words[peer - 1], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[peer - 1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(words[0] == 1 && words[1] == 2);
    finish_without_the_dead_rank();
}

static void exchange_with_a_dead_and_a_slow_rank(void) {
    enum { unbuffered = 1 << 20 };
    static char large[unbuffered];
    int word = world_rank();
    if (word == 2) MPI_Ssend(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD), raise(SIGKILL);
    if (word == 1) {
        outlast_a_death(), outlast_a_stall();
        MPI_Recv(large, unbuffered, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        compute_for_ever();
    }
    MPI_Sendrecv(large, unbuffered, MPI_CHAR, 1, 0, &word, 1, MPI_INT, 2, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(word == 2);
    finish_without_the_dead_rank();
}

static void reduce_with_a_dead_rank(void) {
    const int own = world_rank();
    int sum = 0;
    if (own == 1) outlast_a_death(), outlast_a_stall();
    MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (own == 2) raise(SIGKILL);
    if (own == 1) compute_for_ever();
    CHECK(sum == 3);
    finish_without_the_dead_rank();
}

int main(int argc, char **argv) {
    int provided = 0;
    if (!is_run(argv, "alive")) hide_death();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    if (is_run(argv, "survivors_finish")) reduce_with_a_dead_rank();
    if (is_run(argv, "one_of_two_requests")) receive_from_a_dead_and_a_slow_rank();
    if (is_run(argv, "half_of_an_exchange")) exchange_with_a_dead_and_a_slow_rank();
    if (world_rank() == 0) {
        receive_from(1);
        receive_from(1);
    } else if (is_run(argv, "exec")) {
        execlp("sh", "sh", "-c", "sleep 5; echo the other program finished; kill -9 $$", NULL);
    } else {
        seem_dead();
    }
    MPI_Finalize();
    return passed();
}
