/* A random MPI program is a list of steps. All ranks draw the same steps and take them in order,
 * and a step ends once its members have come to it. steps.c lists the kinds of step.
 */
#ifndef EXEUNT_RANDOM_PROGRAM_H
#define EXEUNT_RANDOM_PROGRAM_H

#include "mpi_test.h"

#include <pthread.h>
#include <stdint.h>

enum {
    most_ranks = 8,
    most_pending = 32,
    large_count = 80000, /* of int: more than any engine buffers */
};

/* An intracommunicator, with a window over it that holds a cell for each member and a counter. */
typedef struct {
    MPI_Comm comm;
    int rank;
    int size;
    int members[most_ranks]; /* world ranks */
    MPI_Win window;          /* made by the first step that needs it */
    int *cells;
    int allocated; /* whether MPI owns the cells */
} Team;

/* Requests that outlive their step. `data` must then hold `expected`. */
typedef struct {
    int count;
    MPI_Request requests[most_pending];
    int *data[most_pending];
    int length[most_pending];
    int expected[most_pending];
} Pending;

/* What the command line fixes for all programs of a job. */
typedef struct {
    int number;       /* seeds the choices that last for the whole job */
    int planted;      /* whether the program ends in a fault */
    int threads;      /* whether the level is MPI_THREAD_MULTIPLE */
    int windows;      /* whether the engine has windows in this job */
    int checked;      /* whether EXEUNT_CHECK is set, so that nothing may rely on luck */
    const char *only; /* the one kind of step, last step or exit path to choose, or "" */
} Job;

extern Job job;

typedef struct {
    uint64_t shared; /* the members of a team draw the same numbers from this */
    uint64_t own;
    int tag; /* of this step alone */
    Pending *pending;
} Step;

typedef void StepFunction(Step *step, Team *team);

/* SplitMix64, reduced to 0 .. bound - 1. */
static inline int next_below(uint64_t *state, int bound) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (int)((bits ^ bits >> 31) % (uint64_t)bound);
}

static inline int draw(Step *step, int bound) {
    return next_below(&step->shared, bound);
}

static inline int draw_alone(Step *step, int bound) {
    return next_below(&step->own, bound);
}

/* A choice that all ranks and all programs of the job share. Each `topic` is independent. */
static inline int draw_for_job(const char *topic, int bound) {
    uint64_t state = job.number;
    while (*topic) state = state * 131 + *topic++;
    return next_below(&state, bound);
}

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int after(const Team *team, int distance) {
    return (team->rank + distance) % team->size;
}

static inline int before(const Team *team, int distance) {
    return after(team, team->size - distance % team->size);
}

/* support.c */
double seconds_now(void);
void sleep_for(double seconds);
void spin_for(double seconds);
double draw_long_delay(Step *step);
void nap(Step *step);
void long_nap(Step *step);
void maybe_nap(Step *step);
int draw_length(Step *step);
int value_of(const Step *step, int rank);
int *filled(int length, int value);
void check_and_free(int *data, int length, int value);
void complete(Step *step, int count, MPI_Request *requests);
MPI_Request *leave_pending(Step *step, int *data, int length, int expected);
void finish_pending(Step *step);
Team team_of(MPI_Comm comm);
void free_team(Team *team);
pthread_t start_thread(void *(*function)(void *), void *argument);
void send_token(const Step *step, MPI_Comm comm, int to);
void receive_token(const Step *step, MPI_Comm comm, int from);

/* outlast.c */
void find_peer_clocks(void);
/* Returns the seconds by which it slept longer, for `record_extension`. Safe in a handler. */
double outlast_watch(double least_seconds);
/* For the moment at which a step looks like a deadlock. The peers must be waiting in MPI. */
void nap_past_watch(Step *step);

/* record.c */
void open_record(void);
void begin_program(int seed);
void end_program(void);
void begin_exit(void);
void end_exit(void);
void record_step(const char *kind);
void record_progress(int round);
void record_extension(double seconds);
void record_disturbance(const char *kind);
void record_address_space(void);
/* Prints a result, which must then be the same on Exeunt as on the bare engine. */
void observe(const char *what, int value);

/* disturb.c */
void start_disturbances(void);
void maybe_disturb_step(Step *step, const Team *team);
void disturb_next_call(Step *step);
void disturb_next_call_past_watch(Step *step);
void end_disturbance(void);
/* The program's own sleeps and loops put off a disturbance, so that it lands in an MPI call. */
void enter_own_code(void);
void leave_own_code(void);

/* pool.c */
void start_pool_before_init(void);
void start_pool_after_init(void);
void run_in_background(void *(*function)(void *), void *argument);
void await_background(void);

/* steps.c */
void choose_step_kinds(void);
void take_step(Step *step, Team *all, Team *part);
void list_step_kinds(void);

/* last_steps.c */
void take_last_step(Step *step);
void list_last_steps(void);

/* exit_paths.c */
int wants_mpi_on_second_thread(void);
void prepare_exit_before_init(void);
void finalize_somehow(Step *step);
void list_exit_paths(void);

/* The kinds of step, by file. */
StepFunction message_step;
StepFunction collective_step, communicator_step;
StepFunction window_step, slow_unlock, locks_during_free;
StepFunction thread_step, threads_on_self;
StepFunction woken_from_outside, own_thread_ends_wait;
StepFunction eager_exchange, eager_flood, medium_sends, early_collective,
    early_collective_in_waitall;
StepFunction invalid_argument, truncated_receive, error_beside_pending;
StepFunction large_datatypes, many_requests;
StepFunction many_tags, freed_receives, wait_on_many_tags;
StepFunction polling_ring, polling_gives_up;
StepFunction session_communicator;
StepFunction step_in_plugin;
StepFunction serial_child;

void send_somehow(Step *step, MPI_Comm comm, int to, int length, int value);
int receive_somehow(Step *step, MPI_Comm comm, int from, int tag, int length);
void token_ring(Step *step, Team *team);
void open_window(Step *step, Team *team);
void fetch_and_add_often(Team *team, int target);
MPI_Group group_of_one(const Team *team, int rank);

/* Prints whom the report must blame, and hangs the job by MPI_Finalize at the latest. `number`
 * chooses the kind of fault, and `part` is this rank's share of `all`. */
void plant_fault(Step *step, int number, Team *all, Team *part);

#endif
