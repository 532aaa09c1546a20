/* Steps of collectives, and of making communicators. */
#include "program.h"

/* Of the values of the ranks below `end`. */
static int sum_below(const Step *step, int end) {
    return end * value_of(step, 0) + end * (end - 1) / 2;
}

static void add(void *in, void *sum, int *length, MPI_Datatype *type) {
    (void)type;
    for (int index = 0; index < *length; index++) ((int *)sum)[index] += ((int *)in)[index];
}

static void barrier(Step *step, Team *team) {
    if (draw(step, 2))
        MPI_Barrier(team->comm);
    else
        MPI_Ibarrier(team->comm, leave_pending(step, NULL, 0, 0));
}

static void broadcast(Step *step, Team *team) {
    const int root = draw(step, team->size);
    const int length = draw_length(step);
    int *data = filled(length, value_of(step, team->rank));
    if (draw(step, 2)) {
        MPI_Bcast(data, length, MPI_INT, root, team->comm);
        check_and_free(data, length, value_of(step, root));
    } else {
        MPI_Ibcast(data, length, MPI_INT, root, team->comm,
                   leave_pending(step, data, length, value_of(step, root)));
    }
}

static void reduce_for_all(Step *step, Team *team) {
    const int length = draw_length(step);
    const int sum = sum_below(step, team->size);
    int *data = filled(length, value_of(step, team->rank));
    if (draw(step, 2)) {
        MPI_Iallreduce(MPI_IN_PLACE, data, length, MPI_INT, MPI_SUM, team->comm,
                       leave_pending(step, data, length, sum));
        return;
    }
    MPI_Op own_sum;
    MPI_Op_create(add, 1, &own_sum);
    MPI_Allreduce(MPI_IN_PLACE, data, length, MPI_INT, draw(step, 2) ? own_sum : MPI_SUM,
                  team->comm);
    MPI_Op_free(&own_sum);
    check_and_free(data, length, sum);
}

/* On two nodes, bare MPICH 4.0's MPI_Reduce has given wrong sums for 5,000 ints and more. */
static int longest_reduce(void) {
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 50000000
    return 300;
#else
    return large_count;
#endif
}

/* Some ranks may leave these before others have come. */
static void reduce_for_some(Step *step, Team *team) {
    const int root = draw(step, team->size);
    const int length = draw_length(step);
    int *data = filled(length, value_of(step, team->rank));
    int *sums = filled(length, -1);
    if (draw(step, 2) && length <= longest_reduce()) {
        MPI_Reduce(data, sums, length, MPI_INT, MPI_SUM, root, team->comm);
        check_and_free(sums, team->rank == root ? length : 0, sum_below(step, team->size));
    } else if (draw(step, 2)) {
        MPI_Scan(data, sums, length, MPI_INT, MPI_SUM, team->comm);
        check_and_free(sums, length, sum_below(step, team->rank + 1));
    } else {
        MPI_Exscan(data, sums, length, MPI_INT, MPI_SUM, team->comm);
        check_and_free(sums, team->rank > 0 ? length : 0, sum_below(step, team->rank));
    }
    free(data);
}

static void gather_or_scatter(Step *step, Team *team) {
    const int root = draw(step, team->size);
    const int own = value_of(step, team->rank);
    int *copies = filled(team->size, own);
    int values[most_ranks] = {0};
    int has_all = 1;
    switch (draw(step, 4)) {
    case 0:
        MPI_Gather(&own, 1, MPI_INT, values, 1, MPI_INT, root, team->comm);
        has_all = team->rank == root;
        break;
    case 1:
        MPI_Allgather(&own, 1, MPI_INT, values, 1, MPI_INT, team->comm);
        break;
    case 2:
        MPI_Alltoall(copies, 1, MPI_INT, values, 1, MPI_INT, team->comm);
        break;
    default:
        MPI_Scatter(copies, 1, MPI_INT, values, 1, MPI_INT, root, team->comm);
        CHECK(values[0] == value_of(step, root));
        has_all = 0;
    }
    for (int rank = 0; has_all && rank < team->size; rank++)
        CHECK(values[rank] == value_of(step, rank));
    free(copies);
}

static void persistent_reduce(Step *step, Team *team) {
#if MPI_VERSION >= 4
    int own = 0;
    int sum = 0;
    MPI_Request request;
    MPI_Allreduce_init(&own, &sum, 1, MPI_INT, MPI_SUM, team->comm, MPI_INFO_NULL, &request);
    for (int round = 1 + draw(step, 3); round > 0; round--) {
        own = value_of(step, team->rank) + round;
        maybe_nap(step);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* MPICH 4.0's other completion calls fail on it */
        CHECK(sum == sum_below(step, team->size) + round * team->size);
    }
    MPI_Request_free(&request);
#else
    reduce_for_all(step, team);
#endif
}

void collective_step(Step *step, Team *team) {
    static void (*const kinds[])(Step *, Team *) = {
        barrier, broadcast, reduce_for_all, reduce_for_some, gather_or_scatter, persistent_reduce};
    kinds[draw(step, COUNT_OF(kinds))](step, team);
}

/* The ranks below `cut` face the others. */
static void use_intercommunicator(Step *step, Team *team) {
    if (team->size == 1) return;
    const int cut = 1 + draw(step, team->size - 1);
    const int low = team->rank < cut;
    const int own = value_of(step, team->rank);
    const int leads = team->rank == 0 || team->rank == cut;
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm_split(team->comm, low, 0, &side);
    maybe_nap(step);
    MPI_Intercomm_create(side, 0, team->comm, low ? cut : 0, step->tag, &inter);

    int got = -1;
    maybe_nap(step);
    if (!low) MPI_Ssend(&own, 1, MPI_INT, 0, step->tag, inter);
    for (int left = team->size - cut; team->rank == 0 && left > 0; left--) {
        MPI_Status status;
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, inter, &status);
        CHECK(got == value_of(step, cut + status.MPI_SOURCE));
    }
    got = own;
    MPI_Bcast(&got, 1, MPI_INT, !low ? 0 : leads ? MPI_ROOT : MPI_PROC_NULL, inter);
    CHECK(got == (low ? own : value_of(step, 0)));
    maybe_nap(step);
    MPI_Allreduce(&own, &got, 1, MPI_INT, MPI_MAX, inter);
    CHECK(got == value_of(step, low ? team->size - 1 : cut - 1));

    MPI_Comm merged;
    MPI_Intercomm_merge(inter, draw(step, 2) == low, &merged);
    Team both = team_of(merged);
    message_step(step, &both);
    free_team(&both);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

/* Only the members of the new communicator call. */
static MPI_Comm without_one(Step *step, Team *team) {
    const int absent = draw(step, team->size);
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Group all;
    MPI_Group rest;
    if (team->rank == absent) return made;
    MPI_Comm_group(team->comm, &all);
    MPI_Group_excl(all, 1, &absent, &rest);
    MPI_Comm_create_group(team->comm, rest, step->tag, &made);
    MPI_Group_free(&rest);
    MPI_Group_free(&all);
    return made;
}

/* The new communicator is freed while its requests may still be pending. */
void communicator_step(Step *step, Team *team) {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Request request;
    switch (draw(step, 4)) {
    case 0:
        MPI_Comm_idup(team->comm, &made, &request);
        complete(step, 1, &request);
        break;
    case 1:
        made = without_one(step, team);
        break;
    default:
        use_intercommunicator(step, team);
    }
    if (made == MPI_COMM_NULL) return;
    Team child = team_of(made);
    message_step(step, &child);
    maybe_nap(step);
    free_team(&child);
}
