/* Faults that hang on any MPI. One rank of a team, the culprit, goes wrong. Whoever gets past the
 * fault goes on to a last collective of the whole job. doc/watch.md says who is then the cause. */
#include "program.h"

typedef struct {
    Step *step;
    Team *team;
    int culprit;
    int partner; /* another member, for faults that take two */
} Scene;

typedef enum {
    odd_one_out, /* the culprit, if the other members outnumber it; otherwise both */
    the_pair,
    the_team,
} Blame;

static int is_culprit(const Scene *scene) {
    return scene->team->rank == scene->culprit;
}

static int is_partner(const Scene *scene) {
    return scene->team->rank == scene->partner;
}

static void need_everyone(Step *step, MPI_Comm comm) {
    int in[most_ranks] = {0};
    int out[most_ranks];
    MPI_Request request;
    switch (draw(step, 4)) {
    case 0:
        MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, comm);
        break;
    case 1:
        MPI_Allgather(in, 1, MPI_INT, out, 1, MPI_INT, comm);
        break;
    case 2:
        MPI_Alltoall(in, 1, MPI_INT, out, 1, MPI_INT, comm);
        break;
    default:
        MPI_Iallreduce(in, out, 1, MPI_INT, MPI_SUM, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void await_message(const Scene *scene, int from) {
    const int tag = scene->step->tag;
    MPI_Comm comm = scene->team->comm;
    int in[2];
    int index;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    switch (draw_alone(scene->step, 5)) {
    case 0:
        MPI_Recv(in, 1, MPI_INT, from, tag, comm, statuses);
        break;
    case 1:
        MPI_Probe(from, tag, comm, statuses);
        break;
    case 2:
        MPI_Recv_init(in, 1, MPI_INT, from, tag, comm, requests);
        MPI_Start(requests);
        MPI_Wait(requests, statuses);
        break;
    case 3:
        MPI_Irecv(&in[0], 1, MPI_INT, MPI_PROC_NULL, tag, comm, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, from, tag, comm, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        break;
    default:
        MPI_Irecv(&in[0], 1, MPI_INT, from, tag, comm, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, from, tag, comm, &requests[1]);
        MPI_Waitany(2, requests, &index, statuses);
    }
}

static void skipped_collective(const Scene *scene) {
    if (!is_culprit(scene)) need_everyone(scene->step, scene->team->comm);
}

static void misordered_collectives(const Scene *scene) {
    if (is_culprit(scene)) MPI_Barrier(scene->team->comm);
    need_everyone(scene->step, scene->team->comm);
}

static void wrong_communicator(const Scene *scene) {
    MPI_Comm copy;
    MPI_Comm_dup(scene->team->comm, &copy);
    need_everyone(scene->step, is_culprit(scene) ? copy : scene->team->comm);
}

/* Nobody takes itself for the root, so no data can come. */
static void wrong_root(const Scene *scene) {
    int data = 0;
    MPI_Bcast(&data, 1, MPI_INT, is_culprit(scene) ? scene->partner : scene->culprit,
              scene->team->comm);
}

static void skipped_free(const Scene *scene) {
    if (!is_culprit(scene)) MPI_Win_free(&scene->team->window);
}

static void lone_free(const Scene *scene) {
    if (is_culprit(scene)) MPI_Win_free(&scene->team->window);
    need_everyone(scene->step, scene->team->comm);
}

static void misordered_frees(const Scene *scene) {
    Team second = *scene->team;
    second.window = MPI_WIN_NULL;
    open_window(scene->step, &second);
    MPI_Win_free(is_culprit(scene) ? &second.window : &scene->team->window);
}

static void skipped_fence(const Scene *scene) {
    const int data = 0;
    Team *team = scene->team;
    MPI_Win_fence(0, team->window);
    if (is_culprit(scene)) return;
    MPI_Put(&data, 1, MPI_INT, scene->culprit, team->rank, 1, MPI_INT, team->window);
    MPI_Win_fence(0, team->window);
}

static void lost_send(const Scene *scene) {
    if (is_partner(scene)) await_message(scene, scene->culprit);
}

static void lost_receive(const Scene *scene) {
    const int data = 0;
    if (is_partner(scene))
        MPI_Ssend(&data, 1, MPI_INT, scene->culprit, scene->step->tag, scene->team->comm);
}

static void wrong_tag(const Scene *scene) {
    const int data = 0;
    if (is_culprit(scene))
        (draw(scene->step, 2) ? MPI_Send : MPI_Ssend)(&data, 1, MPI_INT, scene->partner,
                                                      scene->step->tag + 1, scene->team->comm);
    if (is_partner(scene)) await_message(scene, scene->culprit);
}

static void all_receive_first(const Scene *scene) {
    await_message(scene, (scene->team->rank + 1) % scene->team->size);
}

static void all_send_first(const Scene *scene) {
    static const int data[large_count];
    const Team *team = scene->team;
    (draw_alone(scene->step, 2) ? MPI_Send : MPI_Ssend)(
        data, large_count, MPI_INT, (team->rank + 1) % team->size, scene->step->tag, team->comm);
}

static void kept_lock(const Scene *scene) {
    const int data = 0;
    Team *team = scene->team;
    if (is_culprit(scene)) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, team->rank, 0, team->window);
    MPI_Barrier(team->comm);
    if (is_culprit(scene)) await_message(scene, scene->partner);
    if (!is_partner(scene)) return;
    MPI_Win_lock(draw(scene->step, 2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, scene->culprit, 0,
                 team->window);
    MPI_Put(&data, 1, MPI_INT, scene->culprit, 0, 1, MPI_INT, team->window);
    MPI_Win_flush(scene->culprit, team->window); /* a wait in the unlock would prove nothing */
    MPI_Win_unlock(scene->culprit, team->window);
}

static void lost_complete(const Scene *scene) {
    if (!is_partner(scene)) return;
    MPI_Win_post(group_of_one(scene->team, scene->culprit), 0, scene->team->window);
    MPI_Win_wait(scene->team->window);
}

typedef struct {
    const char *name;
    void (*commit)(const Scene *);
    Blame blame;
    int needs_window;
} Fault;

#define FAULT(function, blame, needs_window)                                                       \
    { #function, function, blame, needs_window }

static const Fault faults[] = {
    FAULT(skipped_collective, odd_one_out, 0),
    FAULT(misordered_collectives, odd_one_out, 0),
    FAULT(wrong_communicator, odd_one_out, 0),
    FAULT(wrong_root, odd_one_out, 0),
    FAULT(skipped_free, odd_one_out, 1),
    FAULT(lone_free, odd_one_out, 1),
    FAULT(misordered_frees, odd_one_out, 1),
    FAULT(skipped_fence, odd_one_out, 1),
    FAULT(lost_send, the_pair, 0),
    FAULT(lost_receive, the_pair, 0),
    FAULT(wrong_tag, the_pair, 0),
    FAULT(all_receive_first, the_team, 0),
    FAULT(all_send_first, the_team, 0),
    FAULT(kept_lock, the_pair, 1),
    FAULT(lost_complete, the_pair, 1),
};

/* Sets of world ranks are printed as bit masks. */
static void announce(const Fault *fault, const Scene *scene) {
    const Team *team = scene->team;
    const int culprit = 1 << team->members[scene->culprit];
    const int pair = culprit | 1 << team->members[scene->partner];
    int members = 0;
    for (int rank = 0; rank < team->size; rank++) members |= 1 << team->members[rank];
    const int blamed = fault->blame == the_team                     ? members
                       : fault->blame == the_pair || team->size < 3 ? pair
                                                                    : culprit;
    printf("planted %s blame %d among %d\n", fault->name, blamed,
           fault->blame == the_pair ? pair : members);
    fflush(stdout);
}

void plant_fault(Step *step, int number, Team *all, Team *part) {
    const Fault *fault = &faults[number % COUNT_OF(faults)];
    const int culprit = draw(step, all->size);
    const int ends_in_barrier = draw(step, 2);
    int in_part = -1;
    for (int rank = 0; rank < part->size; rank++)
        if (part->members[rank] == all->members[culprit]) in_part = rank;
    int part_size = part->size;
    MPI_Bcast(&part_size, 1, MPI_INT, culprit, all->comm);
    const int whole = draw(step, 2) || part_size == 1;

    if (!ends_in_barrier || fault->needs_window) finish_pending(step);
    if (whole || in_part >= 0) {
        Scene scene = {step, whole ? all : part, whole ? culprit : in_part, 0};
        const int size = scene.team->size;
        scene.partner = (scene.culprit + 1 + draw(step, size - 1)) % size;
        if (fault->needs_window) open_window(step, scene.team);
        if (is_culprit(&scene)) announce(fault, &scene);
        MPI_Barrier(scene.team->comm);
        fault->commit(&scene);
    }
    if (ends_in_barrier) MPI_Barrier(MPI_COMM_WORLD);
}
