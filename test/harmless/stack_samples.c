// A rank whose stack is taken again and again, as it goes between work and every kind of sleep,
// sees no EINTR and no short sleep. Its own signal handlers get nothing.
//
// ranks: 2
//
// run: default
// run: has_sigurg
#define _GNU_SOURCE
#include "mpi_test.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) {
    signals += number != 0;
}

// It is often inside malloc, whose lock the stack's reader must not wait for.
static void work(void) {
    errno = EDOM;
    for (volatile int round = 0; round < 50000; round++) {
        void *volatile block = malloc(2000);
        free(block);
    }
    CHECK(errno == EDOM);
}

static void work_and_sleep(int poller, sem_t *never_posted) {
    struct epoll_event event;
    struct timespec now;
    work();
    CHECK(usleep(100) == 0);
    work();
    CHECK(poll(NULL, 0, 1) == 0);
    work();
    CHECK(epoll_wait(poller, &event, 1, 1) == 0);
    work();
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_nsec += now.tv_nsec < 999000000 ? 100000 : 0;
    CHECK(sem_timedwait(never_posted, &now) != 0 && errno == ETIMEDOUT);
}

static int caught_at_work(void) {
    char command[80];
    snprintf(command, sizeof command, "exeunt status %d | grep -q 'rank 1 computes'", getpid());
    return system(command) == 0;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (is_run(argv, "has_sigurg")) signal(SIGURG, count_signal);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        for (int samples = 0; samples < 15;) samples += caught_at_work();
        close(creat("done", 0600));
    } else {
        sem_t never_posted;
        sem_init(&never_posted, 0, 0);
        for (const int poller = epoll_create1(0); access("done", F_OK) != 0;)
            work_and_sleep(poller, &never_posted);
    }
    CHECK(signals == 0);
    MPI_Finalize();
    return passed();
}
