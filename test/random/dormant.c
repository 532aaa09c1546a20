/* Steps in which a rank looks dormant while its peers wait for it, until something wakes it. */
#define _GNU_SOURCE
#include "program.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static sem_t woken;

static void post_woken(int signal_number) {
    (void)signal_number;
    sem_post(&woken);
}

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static struct timespec timespec_of(double seconds) {
    return (struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
}

static void until_timeout(double delay) {
    const struct timespec end = timespec_of(seconds_now() + delay);
    sem_clockwait(&woken, CLOCK_MONOTONIC, &end);
}

/* A handler for this signal does not by itself keep the watch from a proof. */
static void until_timer(double delay) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGXFSZ};
    timer_t timer;
    signal(SIGXFSZ, post_woken);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = timespec_of(delay)}, NULL);
    take(&woken);
    timer_delete(timer);
}

static void until_child_signals(double delay) {
    signal(SIGXFSZ, post_woken);
    const pid_t child = fork();
    if (child == 0) {
        sleep_for(delay);
        _exit(kill(getppid(), SIGXFSZ));
    }
    take(&woken);
    while (waitpid(child, NULL, 0) != child) continue;
}

/* True, after the delay, in a new process that is no child of the rank. */
static int in_stranger_after(double delay) {
    const pid_t child = fork();
    if (child == 0 && fork() > 0) _exit(0);
    if (child == 0) sleep_for(delay);
    while (child > 0 && waitpid(child, NULL, 0) != child) continue;
    return child == 0;
}

static void until_stranger_signals(double delay) {
    const pid_t rank = getpid();
    signal(SIGUSR2, post_woken);
    if (in_stranger_after(delay)) _exit(kill(rank, SIGUSR2));
    take(&woken);
    signal(SIGUSR2, SIG_DFL);
}

static void until_stranger_posts(double delay) {
    sem_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(shared, 1, 0);
    if (in_stranger_after(delay)) _exit(sem_post(shared));
    take(shared);
    munmap(shared, sizeof *shared);
}

typedef struct {
    const Step *step;
    const Team *team;
    void (*sleep)(double delay);
    double delay;
} Sleeper;

static void *sleep_and_send(void *argument) {
    const Sleeper *sleeper = argument;
    enter_own_code();
    sleeper->sleep(sleeper->delay);
    leave_own_code();
    send_token(sleeper->step, sleeper->team->comm, after(sleeper->team, 1));
    return NULL;
}

/* A token goes round. Its first sender is the main thread, or a second one beside it. */
void woken_from_outside(Step *step, Team *team) {
    static void (*const sleeps[])(double) = {until_timeout, until_timer, until_child_signals,
                                             until_stranger_signals, until_stranger_posts};
    if (team->size == 1) return;
    if (draw(step, team->size) != team->rank) {
        receive_token(step, team->comm, before(team, 1));
        send_token(step, team->comm, after(team, 1));
        return;
    }
    Sleeper sleeper = {step, team, sleeps[draw_alone(step, COUNT_OF(sleeps))],
                       draw_long_delay(step)};
    const int in_background = job.threads && draw_alone(step, 2);
    sem_init(&woken, 0, 0);
    if (in_background)
        run_in_background(sleep_and_send, &sleeper);
    else
        sleep_and_send(&sleeper);
    receive_token(step, team->comm, before(team, 1));
    if (in_background) await_background();
}

typedef struct {
    Step step;
    const Team *team;
    MPI_Request request;
} Rescue;

static void *end_wait_late(void *argument) {
    Rescue *rescue = argument;
    nap_past_watch(&rescue->step);
    if (rescue->request != MPI_REQUEST_NULL)
        MPI_Cancel(&rescue->request);
    else
        send_token(&rescue->step, rescue->team->comm, rescue->team->rank);
    return NULL;
}

/* A last step. The others are in MPI_Finalize, and only a second thread can end this wait. */
void own_thread_ends_wait(Step *step, Team *team) {
    if (!job.threads || draw(step, team->size) != team->rank) return;
    Rescue rescue = {*step, team, MPI_REQUEST_NULL};
    MPI_Request request = MPI_REQUEST_NULL;
    int token = 0;
    if (draw_alone(step, 2))
        MPI_Irecv(&token, 1, MPI_INT, after(team, 1), step->tag, team->comm, &request);
    rescue.request = request;
    run_in_background(end_wait_late, &rescue);
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else
        MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, step->tag, team->comm, MPI_STATUS_IGNORE);
    await_background();
}
