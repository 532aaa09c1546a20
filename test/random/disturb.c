/* Delays a rank at a random point inside an MPI call. A timer signals the thread that takes the
 * steps, and the handler sleeps, spins or stops the process. Or children overload the cores. */
#define _GNU_SOURCE
#include "program.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A handler for SIGALRM would keep the watch from taking any sleeping thread for dormant. */
enum { disturbing_signal = SIGVTALRM };
enum { steps_per_disturbance = 30, spinning_children = 3 };

typedef enum { sleeping_handler, spinning_handler, sigstop, overload } Disturbance;

static const char *const names[] = {"sleeping_handler", "spinning_handler", "sigstop", "overload"};

static timer_t disturb_timer;
static timer_t continue_timer;
static int has_timers;
static volatile Disturbance chosen;
static volatile double duration;
static volatile sig_atomic_t outlasts_watch; /* whether a sleeping handler does */
static volatile double extension;
static volatile sig_atomic_t armed;
static volatile sig_atomic_t landed;
static _Thread_local volatile sig_atomic_t own_code_depth;
static pid_t children[spinning_children];
static int child_count;

void enter_own_code(void) {
    own_code_depth++;
}

void leave_own_code(void) {
    own_code_depth--;
}

/* Both times are below a second. A first time of 0 disarms the timer. */
static void set_timer(timer_t timer, double first, double interval) {
    const struct itimerspec times = {{0, (long)(interval * 1e9)}, {0, (long)(first * 1e9)}};
    timer_settime(timer, 0, &times, NULL);
}

/* The timer repeats, because its first SIGCONT could come before the SIGSTOP. */
static void stop_for(double seconds) {
    set_timer(continue_timer, seconds, seconds);
    raise(SIGSTOP);
    set_timer(continue_timer, 0, 0);
}

static void on_timer(int signal_number) {
    (void)signal_number;
    if (!armed) return;
    const int saved_errno = errno;
    if (own_code_depth > 0) {
        set_timer(disturb_timer, 0.001, 0);
    } else {
        armed = 0;
        landed = 1;
        if (chosen == sleeping_handler && outlasts_watch) extension = outlast_watch(duration);
        if (chosen == sleeping_handler && !outlasts_watch) sleep_for(duration);
        if (chosen == spinning_handler) spin_for(duration);
        if (chosen == sigstop) stop_for(duration);
    }
    errno = saved_errno;
}

void start_disturbances(void) {
    const struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    CHECK(sigaction(disturbing_signal, &action, NULL) == 0);
}

/* The timers exist only during a disturbance, since a timer may keep the watch from a proof. */
static void create_timers(void) {
    struct sigevent to_thread = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = disturbing_signal};
    struct sigevent to_continue = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    to_thread._sigev_un._tid = gettid(); /* older glibc has no public name for this field */
    CHECK(timer_create(CLOCK_MONOTONIC, &to_thread, &disturb_timer) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &to_continue, &continue_timer) == 0);
    has_timers = 1;
}

static void start_spinning_children(void) {
    const double end = seconds_now() + duration;
    for (; child_count < spinning_children; child_count++) {
        children[child_count] = fork();
        CHECK(children[child_count] >= 0);
        if (children[child_count] > 0) continue;
        spin_for(end - seconds_now());
        _exit(0);
    }
    landed = 1;
}

static void arm(Step *step, double delay, int past_watch) {
    /* Sleeping and stopping leave the cores to other jobs, so they are the common ones. */
    static const Disturbance mix[] = {
        sleeping_handler, sleeping_handler, sleeping_handler, sleeping_handler, sleeping_handler,
        sleeping_handler, sigstop,          sigstop,          spinning_handler, overload};
    end_disturbance();
    chosen = mix[draw_alone(step, COUNT_OF(mix))];
    duration = draw_long_delay(step);
    outlasts_watch = past_watch;
    if (chosen == overload) {
        start_spinning_children();
    } else {
        create_timers();
        armed = 1;
        set_timer(disturb_timer, delay, 0);
    }
}

/* For a step that knows which of its calls is the delicate one. That call must block. */
void disturb_next_call(Step *step) {
    arm(step, 1e-6 * (200 + draw_alone(step, 800)), 0);
}

void disturb_next_call_past_watch(Step *step) {
    arm(step, 1e-6 * (200 + draw_alone(step, 800)), 1);
}

/* The delay is spread over three orders of magnitude, as the lengths of steps are. In half of the
 * cases the other members come late, so that the disturbed rank is blocked by then. */
void maybe_disturb_step(Step *step, const Team *team) {
    if (draw(step, steps_per_disturbance) != 0) return;
    const int disturbed = draw(step, team->size);
    const int others_are_late = draw(step, 2);
    if (team->rank == disturbed) {
        const int scale_us = 2 << draw_alone(step, 10);
        arm(step, 1e-6 * (scale_us + draw_alone(step, scale_us)), 0);
    } else if (others_are_late) {
        nap(step);
    }
}

void end_disturbance(void) {
    armed = 0;
    if (has_timers) CHECK(timer_delete(disturb_timer) == 0 && timer_delete(continue_timer) == 0);
    has_timers = 0;
    for (; child_count > 0; child_count--) {
        int status = -1;
        CHECK(waitpid(children[child_count - 1], &status, 0) > 0 && status == 0);
    }
    if (landed) record_disturbance(names[chosen]);
    if (extension > 0) record_extension(extension);
    landed = 0;
    extension = 0;
}
