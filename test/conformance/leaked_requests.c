// Requests and matched messages count as leaks until they are completed, freed or received.
//
// ranks: 1
// run: listed
// ranks: 2
// env: EXEUNT_LEAKS=report
// stderr: 3 requests made by MPI_Recv_init
// stderr: 1 request made by MPI_Irecv
// stderr: 1 message made by MPI_Mprobe
// stderr: 1 message made by MPI_Improbe
// run: status
// stderr: 3 requests made by MPI_Recv_init
// run: quiet
// run: strict
// env: EXEUNT_STRICT=on
// status: 87
// stderr: 3 requests made by MPI_Recv_init
// run: tidy
// ranks: 2
// env: EXEUNT_STRICT=on EXEUNT_LEAKS=report
// run: exhausted
// needs: mpich4
// status: failure
// stderr: took one of the engine's last requests
// run: just_below
// needs: mpich
#include "mpi_test.h"

#include <unistd.h>

static int word;

static void make_persistent(MPI_Request *requests, int count) {
    for (MPI_Request *one = requests; one < requests + count; one++)
        MPI_Recv_init(&word, 1, MPI_INT, 0, 9, MPI_COMM_SELF, one); // site: listed strict exhausted
}

static void match_two(MPI_Message *pair) {
    int flag = 0;
    const int peer = 1 - world_rank();
    // The engines buffer an empty message.
    for (int tag = 0; tag < 2; tag++) MPI_Send(NULL, 0, MPI_INT, peer, tag, MPI_COMM_WORLD);
    MPI_Mprobe(peer, 0, MPI_COMM_WORLD, pair, MPI_STATUS_IGNORE); // site: listed
    while (!flag) MPI_Improbe(peer, 1, MPI_COMM_WORLD, &flag, &pair[1], MPI_STATUS_IGNORE);
}

static void use_everything_rightly(void) {
    MPI_Message messages[2];
    MPI_Request request;
    int flag = 0;
    match_two(messages);
    MPI_Mrecv(&word, 1, MPI_INT, &messages[0], MPI_STATUS_IGNORE);
    MPI_Imrecv(&word, 1, MPI_INT, &messages[1], &request);
    while (!flag) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Improbe(0, 0, MPI_COMM_SELF, &flag, messages, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_SELF, messages, MPI_STATUS_IGNORE);
    MPI_Irecv(&word, 1, MPI_INT, 0, 9, MPI_COMM_SELF, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Issend(&word, 1, MPI_INT, 0, 3, MPI_COMM_SELF, &request);
    MPI_Request_free(&request);
    MPI_Recv(&flag, 1, MPI_INT, 0, 3, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    static MPI_Request requests[300000];
    const int count = is_run(argv, "exhausted") ? 300000 : is_run(argv, "just_below") ? 262000 : 3;
    MPI_Init(&argc, &argv);
    make_persistent(requests, count);
    if (is_run(argv, "tidy")) use_everything_rightly();
    if (is_run(argv, "tidy") || is_run(argv, "just_below"))
        for (int index = 0; index < count; index++) MPI_Request_free(&requests[index]);
    if (is_run(argv, "listed")) {
        MPI_Message messages[2];
        MPI_Request dropped;
        match_two(messages);
        MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &dropped); // site: listed
    }
    if (is_run(argv, "status")) {
        char command[64];
        snprintf(command, sizeof command, "exeunt status %d >&2", getpid());
        CHECK(system(command) == 0);
    }
    MPI_Finalize();
    return passed();
}
