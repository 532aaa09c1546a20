/* Steps that finish only because the engine buffers small standard sends. */
#include "program.h"

/* Every rank sends to every other before it receives. */
void eager_exchange(Step *step, Team *team) {
    const int length = draw(step, 32);
    int *data = filled(length, value_of(step, team->rank));
    for (int distance = 1; distance < team->size; distance++)
        MPI_Send(data, length, MPI_INT, after(team, distance), step->tag, team->comm);
    free(data);
    maybe_nap(step);
    if (draw(step, 2)) MPI_Barrier(team->comm);
    for (int distance = team->size - 1; distance > 0; distance--)
        receive_somehow(step, team->comm, before(team, distance), step->tag, length);
}

/* A ring of sends that the engine may or may not buffer, to a receiver that is disturbed. */
void medium_sends(Step *step, Team *team) {
    if (team->size == 1) return;
    const int length = 256 << draw(step, 8);
    const int receives_first = draw(step, team->size) == team->rank;
    int *data = filled(length, value_of(step, team->rank));
    if (receives_first) {
        disturb_next_call_past_watch(step);
        receive_somehow(step, team->comm, before(team, 1), step->tag, length);
    }
    MPI_Send(data, length, MPI_INT, after(team, 1), step->tag, team->comm);
    if (!receives_first) receive_somehow(step, team->comm, before(team, 1), step->tag, length);
    free(data);
}

/* The sender fills the transport's queue while the receiver is disturbed in another call. The
 * sends then block until the receiver's engine runs again. */
void eager_flood(Step *step, Team *team) {
    if (team->size == 1) return;
    const int sender = draw(step, team->size);
    const int receiver = (sender + 1 + draw(step, team->size - 1)) % team->size;
    const int count = 200 + draw(step, 1300);
    MPI_Barrier(team->comm);
    if (team->rank == receiver) disturb_next_call_past_watch(step);
    if (team->rank == sender) {
        nap(step);
        for (int index = 0; index < count; index++)
            MPI_Send(&index, 1, MPI_INT, receiver, step->tag, team->comm);
    }
    MPI_Barrier(team->comm);
    for (int index = 0, got = -1; team->rank == receiver && index < count; index++) {
        MPI_Recv(&got, 1, MPI_INT, sender, step->tag, team->comm, MPI_STATUS_IGNORE);
        CHECK(got == index);
    }
}
