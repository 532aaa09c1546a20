/* Steps that fill the ledger, free active receives, or wait on thousands of requests, and then
 * stand as nearly in a deadlock as a correct program can. Each has a communicator of its own. */
#include "program.h"

#include <stdlib.h>

enum { tags = 6000, batch = 200 };

/* Every member's synchronous send is taken by a receive that the watch must not lose sight of. */
static void ring_with_one_late(Step *step, const Team *team, MPI_Comm comm, int tag) {
    const int own = value_of(step, team->rank);
    if (draw(step, team->size) == team->rank) disturb_next_call_past_watch(step);
    MPI_Ssend(&own, 1, MPI_INT, after(team, 1), tag, comm);
    end_disturbance();
    MPI_Barrier(comm);
}

void many_tags(Step *step, Team *team) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request requests[2 * batch];
    MPI_Status statuses[2 * batch];
    int got[batch];
    const int own = value_of(step, team->rank);
    MPI_Comm_dup(team->comm, &comm);
    for (int first = 0; first < tags; first += batch) {
        for (int nth = 0; nth < batch; nth++) {
            MPI_Irecv(&got[nth], 1, MPI_INT, before(team, 1), first + nth, comm, &requests[nth]);
            MPI_Isend(&own, 1, MPI_INT, after(team, 1), first + nth, comm, &requests[batch + nth]);
        }
        MPI_Waitall(2 * batch, requests, statuses);
    }
    MPI_Irecv(got, 1, MPI_INT, before(team, 1), draw(step, 2) ? tags : MPI_ANY_TAG, comm, requests);
    ring_with_one_late(step, team, comm, tags);
    MPI_Wait(requests, statuses);
    CHECK(got[0] == value_of(step, before(team, 1)));
    MPI_Comm_free(&comm);
}

void freed_receives(Step *step, Team *team) {
    static int got[3]; /* nothing says when the engine is done with them */
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(team->comm, &comm);
    for (int round = draw(step, 3); round >= 0; round--) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(&got[round], 1, MPI_INT, draw(step, 2) ? before(team, 1) : MPI_ANY_SOURCE, 0,
                  comm, &request);
        MPI_Request_free(&request);
        ring_with_one_late(step, team, comm, 0);
    }
    MPI_Comm_free(&comm);
}

void wait_on_many_tags(Step *step, Team *team) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request *requests = malloc((size_t)2 * tags * sizeof(MPI_Request));
    MPI_Status *statuses = malloc((size_t)2 * tags * sizeof *statuses);
    int *got = filled(tags, -1);
    const int own = value_of(step, team->rank);
    CHECK(requests && statuses);
    MPI_Comm_dup(team->comm, &comm);
    for (int tag = 0; tag < tags; tag++)
        MPI_Irecv(&got[tag], 1, MPI_INT, before(team, 1), tag, comm, &requests[tag]);
    MPI_Barrier(comm);
    for (int tag = 0; tag < tags; tag++)
        MPI_Isend(&own, 1, MPI_INT, after(team, 1), tag, comm, &requests[tags + tag]);
    if (draw(step, team->size) == team->rank) disturb_next_call_past_watch(step);
    MPI_Waitall(2 * tags, requests, statuses);
    end_disturbance();
    check_and_free(got, tags, value_of(step, before(team, 1)));
    free(statuses);
    free(requests);
    MPI_Comm_free(&comm);
}
