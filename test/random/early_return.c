/* Steps that finish only because a small rooted collective returns before all have entered it. */
#include "program.h"

enum { root = 0 };

typedef enum { bcast, scatter, reduce, gather, rooted_count } Rooted;

typedef struct {
    Rooted kind;
    int rank;
    int size;
    int one;
    int each[most_ranks];
} Call;

static int root_sends(Rooted kind) {
    return kind == bcast || kind == scatter;
}

/* The member that enters last, and that no other member needs in any engine's tree. */
static int late_member(Rooted kind, int size) {
    return root_sends(kind) ? size - 1 : root;
}

static Call call_of(const Step *step, Rooted kind, int rank, int size) {
    Call call = {kind, rank, size, value_of(step, rank), {0}};
    for (int member = 0; kind == scatter && member < size; member++)
        call.each[member] = value_of(step, root);
    return call;
}

static void call_blocking(Call *call, MPI_Comm comm) {
    int *one = &call->one;
    if (call->kind == bcast) MPI_Bcast(one, 1, MPI_INT, root, comm);
    if (call->kind == scatter) MPI_Scatter(call->each, 1, MPI_INT, one, 1, MPI_INT, root, comm);
    if (call->kind == reduce) MPI_Reduce(one, call->each, 1, MPI_INT, MPI_MAX, root, comm);
    if (call->kind == gather) MPI_Gather(one, 1, MPI_INT, call->each, 1, MPI_INT, root, comm);
}

static MPI_Request call_nonblocking(Call *call, MPI_Comm comm) {
    int *one = &call->one;
    int *each = call->each;
    MPI_Request request = MPI_REQUEST_NULL;
    if (call->kind == bcast) MPI_Ibcast(one, 1, MPI_INT, root, comm, &request);
    if (call->kind == scatter)
        MPI_Iscatter(each, 1, MPI_INT, one, 1, MPI_INT, root, comm, &request);
    if (call->kind == reduce) MPI_Ireduce(one, each, 1, MPI_INT, MPI_MAX, root, comm, &request);
    if (call->kind == gather) MPI_Igather(one, 1, MPI_INT, each, 1, MPI_INT, root, comm, &request);
    return request;
}

static void check_result(const Step *step, const Call *call) {
    const int last = call->size - 1;
    if (root_sends(call->kind))
        CHECK(call->one == value_of(step, root));
    else if (call->rank == root)
        CHECK(call->each[call->kind == reduce ? 0 : last] == value_of(step, last));
}

/* One member enters the collective only after another has left it. */
void early_collective(Step *step, Team *team) {
    if (team->size == 1) return;
    Call call = call_of(step, draw(step, rooted_count), team->rank, team->size);
    const int late = late_member(call.kind, team->size);
    const int early = late == root ? team->size - 1 : root;
    if (team->rank == late) receive_token(step, team->comm, early);
    maybe_nap(step);
    call_blocking(&call, team->comm);
    if (team->rank == early) send_token(step, team->comm, late);
    check_result(step, &call);
}

/* One member waits at once for a collective, which completes early, and for a slow rank outside the
 * communicator. All other members wait for that member, and one has not entered the collective. */
void early_collective_in_waitall(Step *step, Team *team) {
    if (team->size < 3) return;
    const int members = team->size - 1;
    const int outsider = members;
    Call call = call_of(step, draw(step, rooted_count), team->rank, members);
    const int late = late_member(call.kind, members);
    const int waiter = (late + 1 + draw(step, members - 1)) % members;
    MPI_Comm comm;
    MPI_Comm_split(team->comm, team->rank == outsider ? MPI_UNDEFINED : 0, team->rank, &comm);
    if (team->rank == outsider) {
        nap_past_watch(step);
        send_token(step, team->comm, waiter);
        return;
    }
    if (team->rank == late) receive_token(step, team->comm, waiter);
    MPI_Request requests[2] = {call_nonblocking(&call, comm), MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    if (team->rank == waiter)
        MPI_Irecv(NULL, 0, MPI_INT, outsider, step->tag, team->comm, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    if (team->rank == waiter) {
        for (int member = 0; member < members; member++)
            if (member != waiter) send_token(step, team->comm, member);
    } else if (team->rank != late) {
        receive_token(step, team->comm, waiter);
    }
    check_result(step, &call);
    MPI_Comm_free(&comm);
}
