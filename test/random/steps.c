/* The kinds of step. A new kind is a function, its declaration in program.h, and a row here.
 *
 * Members of a team must make the same calls of `draw`; `draw_alone` is for a rank's own choices.
 * A step prints with `observe` only what does not depend on timing.
 */
#include "program.h"

enum { most_requests_of_step = 6 };

typedef enum {
    /* In every job, and before a planted fault. */
    basic,
    /* In half of the jobs. Some steps, such as a failed call, weaken the watch's proofs for the
     * rest of a job, and would hide the false proofs of other steps if every job had them. */
    optional,
    /* Optional, and left out under the checking mode, since the standard lets it hang. */
    lucky,
} Use;

typedef struct {
    const char *name;
    StepFunction *take;
    Use use;
    int weight; /* low for a step that sleeps long or needs much CPU time */
} StepKind;

#define KIND(function, use, weight)                                                                \
    { #function, function, use, weight }

static const StepKind kinds[] = {
    KIND(message_step, basic, 60),
    KIND(collective_step, basic, 40),
    KIND(window_step, basic, 30),
    KIND(communicator_step, basic, 20),
    KIND(thread_step, basic, 10),
    KIND(eager_exchange, lucky, 8),
    KIND(eager_flood, lucky, 3),
    KIND(early_collective, lucky, 8),
    KIND(early_collective_in_waitall, lucky, 4),
    KIND(invalid_argument, optional, 4),
    KIND(truncated_receive, optional, 4),
    KIND(error_beside_pending, optional, 2),
    KIND(slow_unlock, optional, 3),
    KIND(locks_during_free, optional, 1),
    KIND(threads_on_self, optional, 3),
    KIND(woken_from_outside, optional, 4),
    KIND(medium_sends, optional, 3),
    KIND(large_datatypes, optional, 1),
    KIND(many_requests, optional, 1),
    KIND(many_tags, optional, 1),
    KIND(freed_receives, optional, 2),
    KIND(wait_on_many_tags, optional, 1),
    KIND(polling_ring, optional, 2),
    KIND(polling_gives_up, optional, 1),
    KIND(session_communicator, optional, 1),
    KIND(step_in_plugin, optional, 2),
    KIND(serial_child, optional, 1),
};

static int weights[COUNT_OF(kinds)]; /* in this job */
static int total_weight;

void choose_step_kinds(void) {
    int only = -1;
    for (int index = 0; index < COUNT_OF(kinds); index++)
        if (strcmp(kinds[index].name, job.only) == 0) only = index;
    for (int index = 0; index < COUNT_OF(kinds); index++) {
        const StepKind *kind = &kinds[index];
        const int allowed = !job.planted && !(job.checked && kind->use == lucky);
        const int usual = kind->use == basic || (allowed && draw_for_job(kind->name, 2));
        weights[index] = (only < 0 ? usual : index == only) ? kind->weight : 0;
        total_weight += weights[index];
    }
}

static const StepKind *draw_kind(Step *step) {
    int index = 0;
    for (int left = draw(step, total_weight); left >= weights[index]; index++)
        left -= weights[index];
    return &kinds[index];
}

void take_step(Step *step, Team *all, Team *part) {
    Team *team = draw(step, 3) == 0 ? part : all;
    const StepKind *kind = draw_kind(step);
    record_step(kind->name);
    if (!job.planted) maybe_disturb_step(step, team);
    maybe_nap(step);
    kind->take(step, team);
    if (draw_alone(step, 4) == 0 || step->pending->count > most_pending - most_requests_of_step)
        finish_pending(step);
    end_disturbance();
}

void list_step_kinds(void) {
    for (int index = 0; index < COUNT_OF(kinds); index++) puts(kinds[index].name);
}
