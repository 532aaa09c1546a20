/* What the tests of jobs that finish on the bare engine share. */
#ifndef EXEUNT_HARMLESS_TEST_H
#define EXEUNT_HARMLESS_TEST_H

#include "../hangs/hang_test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

/* Files in the job's folder order the ranks where MPI must not. Safe in a signal handler. */
static inline void announce(const char *event) {
    close(open(event, O_CREAT | O_WRONLY, 0600));
}

static inline void wait_outside_mpi_for(const char *event) {
    while (access(event, F_OK) != 0) usleep(2000);
}

static inline double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline double now(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

static inline void compute_past_the_watch(void) {
    const double end = now() + 0.6;
    while (now() < end) continue;
}

/* Each rank in turn is late, for long enough that the watch looks at the others. */
static inline void keep_each_other_waiting(MPI_Comm comm) {
    for (int late = 0; late < world_size(); late++) {
        if (world_rank() == late) usleep(200 * 1000);
        CHECK_OK(MPI_Barrier(comm));
    }
}

// libc reads the limit when the program starts.
static inline void restart_with_stack_limit(char **argv, rlim_t bytes) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
    if (limit.rlim_cur == bytes) return;
    limit.rlim_cur = bytes;
    CHECK(setrlimit(RLIMIT_STACK, &limit) == 0);
    CHECK(execv(argv[0], argv) == 0);
}

static inline void sleep_in_handler(int signal_number) {
    (void)signal_number;
    announce("in_handler");
    poll(NULL, 0, 600);
}

/* The handler runs once, by when the caller should be inside its next MPI call. */
static inline void interrupt_next_call(void (*handler)(int), int flags) {
    const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    const struct itimerval soon = {.it_value.tv_usec = 100 * 1000};
    CHECK(sigaction(SIGALRM, &action, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &soon, NULL) == 0);
}

#endif
