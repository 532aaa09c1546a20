/* Ways for a thread to sleep until something outside its process wakes it. The run's name chooses.
 */
#ifndef EXEUNT_SLEEPS_H
#define EXEUNT_SLEEPS_H

#include "hang_test.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

static sem_t woken;

static inline void post_woken(int signal_number) {
    (void)signal_number;
    sem_post(&woken);
}

static inline void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static inline void sleep_until_signal(int signal_number) {
    signal(signal_number, post_woken);
    take(&woken);
}

/* True in a new process, after that time. That process ends early if the rank does. */
static inline int in_child_after(int seconds, int detached) {
    int rank_lives[2];
    CHECK(pipe(rank_lives) == 0);
    const pid_t child = fork();
    if (child > 0) {
        if (detached) waitpid(child, NULL, 0);
        return 0;
    }
    if (detached && fork() > 0) _exit(0);
    close(rank_lives[1]);
    if (poll(&(struct pollfd){rank_lives[0], POLLIN, 0}, 1, seconds * 1000) != 0) _exit(0);
    return 1;
}

/* MPICH puts a handler of its own over this one, and calls it from there. */
static inline void prepare_sleep_before_init(char **argv) {
    sem_init(&woken, 0, 0);
    if (is_run(argv, "early_handler")) signal(SIGUSR1, post_woken);
}

/* The timers use signals whose handlers alone would not withhold a proof. */
static inline void sleep_somehow(char **argv, int seconds) {
    const pid_t rank = getpid();
    if (is_run(argv, "timeout")) {
        const struct timespec end = {time(NULL) + seconds + 1, 0};
        sem_timedwait(&woken, &end);
    } else if (is_run(argv, "alarm")) {
        signal(SIGALRM, post_woken);
        alarm(seconds);
        take(&woken);
    } else if (is_run(argv, "posix_timer")) {
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGWINCH};
        timer_t unarmed;
        timer_t timer;
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &unarmed) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
        sleep_until_signal(SIGWINCH);
    } else if (is_run(argv, "child")) {
        if (in_child_after(seconds, 0)) _exit(0);
        sleep_until_signal(SIGCHLD);
    } else if (is_run(argv, "handler")) {
        if (in_child_after(seconds, 1)) _exit(kill(rank, SIGTERM));
        sleep_until_signal(SIGTERM);
    } else if (is_run(argv, "early_handler")) {
        if (in_child_after(seconds, 1)) _exit(kill(rank, SIGUSR1));
        take(&woken);
    } else if (is_run(argv, "shared")) {
        sem_t *shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        sem_init(shared, 1, 0);
        if (in_child_after(seconds, 1)) _exit(sem_post(shared));
        take(shared);
    } else {
        int ends[2];
        char byte = 0;
        CHECK(is_run(argv, "descriptor") && pipe(ends) == 0);
        if (in_child_after(seconds, 1)) _exit(write(ends[1], &byte, 1) != 1);
        CHECK(read(ends[0], &byte, 1) == 1);
    }
}

#endif
