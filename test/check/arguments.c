// Arguments that the standard forbids.
//
// ranks: 1
// env: EXEUNT_CHECK=on
// run: legal
// run: tag
// status: 88
// stderr: and MPI_TAG_UB is
// run: operation
// status: 88
// stderr: applies MPI_SUM to MPI_CHAR, for which it is not defined
// run: handled
// status: 88
// stderr: applies MPI_MAX to MPI_CHAR
// run: started_twice
// status: 88
// stderr: which is still active
// run: listed_twice
// status: 88
// stderr: twice
// run: color
// status: 88
// stderr: has color -7
#include "scenarios.h"

#include <limits.h>

static int out[2];
static int in[2];

static void tag(int wrong) {
    int *limit = NULL;
    int found = 0;
    MPI_Status status;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &limit, &found);
    const int used = !wrong ? *limit : *limit == INT_MAX ? -9 : *limit + 1;
    MPI_Sendrecv(out, 1, MPI_INT, 0, used, in, 1, MPI_INT, 0, used, WORLD, &status); // site: tag
}

static void operation(int wrong) {
    MPI_Datatype type = wrong ? MPI_CHAR : MPI_SIGNED_CHAR;
    MPI_Allreduce(out, in, 1, type, MPI_SUM, WORLD); // site: operation
    MPI_Allreduce(out, in, 1, MPI_2INT, MPI_MAXLOC, WORLD);
    MPI_Allreduce(out, in, 1, MPI_BYTE, MPI_BOR, WORLD);
}

static void started_twice(int wrong) {
    MPI_Request request;
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, WORLD, &request); // site: started_twice
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request); // site: started_twice
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
        if (!wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

// An engine may give one handle to all requests that are complete at once.
static void listed_twice(int wrong) {
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &requests[0]); // site: listed_twice
    MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    for (int index = 1; index < 3; index++)
        MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[index]);
    if (wrong) requests[2] = requests[0];
    MPI_Waitall(3, requests, statuses); // site: listed_twice
}

static void color(int wrong) {
    MPI_Comm none;
    MPI_Comm_split(WORLD, wrong ? -7 : MPI_UNDEFINED, 0, &none); // site: color
}

// A program that handles errors gets those of the engine, and a finding if there is none.
static void handled(int wrong) {
    return_errors();
    CHECK_CLASS(MPI_Send(out, 1, MPI_INT, 0, -9, WORLD), MPI_ERR_TAG);
    CHECK_CLASS(MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_BOR, WORLD), MPI_ERR_OP);
    if (wrong) MPI_Allreduce(out, in, 1, MPI_CHAR, MPI_MAX, WORLD); // site: handled
}

int main(int argc, char **argv) {
    static const Scenario all[] = {SCENARIO(tag),           SCENARIO(operation),
                                   SCENARIO(started_twice), SCENARIO(listed_twice),
                                   SCENARIO(color),         SCENARIO(handled)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
