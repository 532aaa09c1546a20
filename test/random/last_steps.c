/* What a job does after its programs: some ranks go on to MPI_Finalize while one still needs their
 * progress. A new kind is a function and a row in the table. */
#include "program.h"

static void nothing_left(Step *step, Team *team) {
    (void)step;
    (void)team;
}

static void one_comes_late(Step *step, Team *team) {
    if (draw(step, team->size) == team->rank)
        long_nap(step);
    else if (draw_alone(step, 2))
        disturb_next_call(step);
}

/* The messages are too long to be sent eagerly, and MPI_Finalize detaches the buffer. */
static void buffered_sends_left(Step *step, Team *team) {
    enum { count = 1000, length = 2500 };
    const int sender = draw(step, team->size);
    const int receiver = (sender + 1) % team->size;
    int *data = filled(length, value_of(step, team->rank));
    if (team->rank == sender) {
        const int bytes = count * (length * (int)sizeof(int) + MPI_BSEND_OVERHEAD);
        MPI_Buffer_attach(malloc(bytes), bytes);
        for (int index = 0; index < count; index++)
            MPI_Bsend(data, length, MPI_INT, receiver, step->tag, team->comm);
    } else if (team->rank == receiver) {
        long_nap(step);
        for (int index = 0; index < count; index++) {
            MPI_Recv(data, length, MPI_INT, sender, step->tag, team->comm, MPI_STATUS_IGNORE);
            record_progress(index);
        }
        CHECK(data[length - 1] == value_of(step, sender));
    }
    free(data);
}

static int free_window(MPI_Comm comm, int keyval, void *team, void *state) {
    (void)comm;
    (void)keyval;
    (void)state;
    return MPI_Win_free(&((Team *)team)->window);
}

/* MPICH 4.0 aborts on a window that is never freed, so there a callback of finalize frees it. */
static int may_leak_window(void) {
#ifdef OPEN_MPI
    return 1;
#else
    return 0;
#endif
}

static void passive_rma_left(Step *step, Team *team) {
    if (!job.windows) return;
    open_window(step, team);
    if (draw(step, 2) || !may_leak_window()) {
        int keyval;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_window, &keyval, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyval, team);
        MPI_Comm_free_keyval(&keyval);
    }
    if (draw(step, team->size) != team->rank) return;
    long_nap(step);
    fetch_and_add_often(team, after(team, 1));
}

static const struct {
    const char *name;
    StepFunction *take;
} kinds[] = {
    {"nothing_left", nothing_left},
    {"one_comes_late", one_comes_late},
    {"buffered_sends_left", buffered_sends_left},
    {"passive_rma_left", passive_rma_left},
    {"own_thread_ends_wait", own_thread_ends_wait},
};

void take_last_step(Step *step) {
    static Team world; /* a callback of finalize may use it */
    int chosen = draw(step, COUNT_OF(kinds));
    for (int index = 0; index < COUNT_OF(kinds); index++)
        if (strcmp(kinds[index].name, job.only) == 0) chosen = index;
    world = team_of(MPI_COMM_WORLD);
    record_step(kinds[chosen].name);
    kinds[chosen].take(step, &world);
}

void list_last_steps(void) {
    for (int index = 0; index < COUNT_OF(kinds); index++) puts(kinds[index].name);
}
