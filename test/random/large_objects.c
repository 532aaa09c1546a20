/* Steps that show a cost in memory or time which grows with the size or number of objects. */
#include "program.h"

/* One rank makes and frees a datatype of several megabytes again and again. */
void large_datatypes(Step *step, Team *team) {
    enum { blocks = 200000, rounds = 18 };
    if (draw(step, team->size) != team->rank) return;
    int *lengths = filled(blocks, 1);
    int *displacements = filled(blocks, 0);
    for (int block = 1; block < blocks; block++) {
        lengths[block] += draw_alone(step, 2);
        displacements[block] = displacements[block - 1] + 3 + draw_alone(step, 2);
    }
    for (int round = 0; round < rounds; round++) {
        int bytes = 0;
        MPI_Datatype type;
        MPI_Type_indexed(blocks, lengths, displacements, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Type_size(type, &bytes);
        if (round == 0) observe("size of a datatype", bytes);
        MPI_Type_free(&type);
    }
    free(displacements);
    free(lengths);
}

/* Thousands of requests are open at once. Engines give one shared handle for those that complete
 * at once, as a send to MPI_PROC_NULL does. */
void many_requests(Step *step, Team *team) {
    enum { messages = 200, null_sends = 30000, count = 2 * messages + null_sends };
    const int own = value_of(step, team->rank);
    int *got = filled(messages, -1);
    MPI_Request *requests = malloc(count * sizeof(MPI_Request));
    MPI_Status *statuses = malloc(count * sizeof *statuses);
    CHECK(requests && statuses);
    for (int index = 0; index < messages; index++)
        MPI_Irecv(&got[index], 1, MPI_INT, before(team, 1), step->tag, team->comm,
                  &requests[index]);
    for (int index = messages; index < count; index++)
        MPI_Isend(&own, 1, MPI_INT, index < 2 * messages ? after(team, 1) : MPI_PROC_NULL,
                  step->tag, team->comm, &requests[index]);
    MPI_Waitall(count, requests, statuses);
    check_and_free(got, messages, value_of(step, before(team, 1)));
    free(statuses);
    free(requests);
}
