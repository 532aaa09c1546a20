/* Steps in which a loop of failed polls looks like a deadlock, until the program gives it up. */
#include "program.h"

static void poll_once(int form, MPI_Request *request, const Step *step, MPI_Comm comm) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int done = 0;
    int index = 0;
    if (form == 0) MPI_Test(request, &done, &status);
    if (form == 1) MPI_Testall(1, request, &done, &status);
    if (form == 2) MPI_Testany(1, request, &index, &done, &status);
    if (form == 3) MPI_Testsome(1, request, &done, &index, &status);
    if (form == 4) MPI_Request_get_status(*request, &done, &status);
    if (form == 5) MPI_Iprobe(MPI_ANY_SOURCE, step->tag, comm, &done, &status);
    if (form == 6) MPI_Improbe(MPI_ANY_SOURCE, step->tag, comm, &done, &message, &status);
    CHECK(!done);
}

/* Polls for a message that nobody has sent, in a mix of ways, with naps, with work or with neither.
 */
static void poll_in_vain(Step *step, MPI_Request *request, MPI_Comm comm) {
    const int forms = 1 + draw_alone(step, 127);
    const int between = draw_alone(step, 4);
    const double end = seconds_now() + 2 * draw_long_delay(step);
    while (seconds_now() < end) {
        for (int form = 0; form < 7; form++)
            if (forms >> form & 1) poll_once(form, request, step, comm);
        if (between == 0) sleep_for(0.002);
        if (between == 1) spin_for(0.001);
    }
}

/* Each member waits for the next, and some do so by polling. One of those gives up and sends. */
void polling_ring(Step *step, Team *team) {
    if (team->size == 1) return;
    const int first = draw(step, team->size);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(NULL, 0, MPI_INT, before(team, 1), step->tag, team->comm, &request);
    if (team->rank == first) {
        poll_in_vain(step, &request, team->comm);
        send_token(step, team->comm, after(team, 1));
    }
    complete(step, 1, &request);
    if (team->rank != first) send_token(step, team->comm, after(team, 1));
}

/* One member polls for a message that never comes and cancels it, while the rest are in a barrier.
 */
void polling_gives_up(Step *step, Team *team) {
    if (team->rank == draw(step, team->size)) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(NULL, 0, MPI_INT, after(team, 1), step->tag, team->comm, &request);
        poll_in_vain(step, &request, team->comm);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(team->comm);
}
