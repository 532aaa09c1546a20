/* Steps in which two threads of a rank call MPI. */
#include "program.h"

typedef struct {
    Step step;
    Team team;
    int length;
} Helper;

static void *send_late(void *argument) {
    Helper *helper = argument;
    (draw_alone(&helper->step, 4) == 0 ? nap_past_watch : nap)(&helper->step);
    send_somehow(&helper->step, helper->team.comm, after(&helper->team, 1), helper->length,
                 value_of(&helper->step, helper->team.rank));
    return NULL;
}

static void *work_apart(void *argument) {
    Helper *helper = argument;
    token_ring(&helper->step, &helper->team);
    MPI_Barrier(helper->team.comm);
    return NULL;
}

/* Either the main threads wait in a cycle that only sleeping threads can break, or two threads
 * work on a communicator each. */
void thread_step(Step *step, Team *team) {
    if (!job.threads || team->size == 1) return;
    const int length = draw_length(step);
    const int in_cycle = draw(step, 2);
    Helper helper = {*step, *team, length};
    if (in_cycle) {
        run_in_background(send_late, &helper);
        receive_somehow(step, team->comm, before(team, 1), step->tag, length);
        await_background();
    } else {
        MPI_Comm_dup(team->comm, &helper.team.comm);
        run_in_background(work_apart, &helper);
        collective_step(step, team);
        await_background();
        MPI_Comm_free(&helper.team.comm);
    }
}

/* It runs for some time slices, so that the threads overlap even on one core. */
static void *reduce_on_self(void *unused) {
    const double end = seconds_now() + 0.03;
    for (int value = 0, result = -1; value % 256 != 0 || seconds_now() < end; value++) {
        MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
        CHECK(result == value);
    }
    return unused;
}

/* The standard forbids two collectives at once on a communicator, but the engines allow it on
 * MPI_COMM_SELF. The nap makes the others wait, so that the watch reads this rank's state. */
void threads_on_self(Step *step, Team *team) {
    if (!job.threads) return;
    if (draw(step, team->size) == team->rank) {
        run_in_background(reduce_on_self, NULL);
        reduce_on_self(NULL);
        await_background();
        nap(step);
    }
    MPI_Barrier(team->comm);
}
