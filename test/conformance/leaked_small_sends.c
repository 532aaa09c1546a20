// A small send that is never waited for is a leak, though the engine completes it at once and gives
// all such sends one handle. Sends whose handles are copied, and then ended, are none.
//
// ranks: 2
// env: EXEUNT_STRICT=on EXEUNT_LEAKS=report
// run: overwritten
// status: 87
// stderr: 5 requests made by MPI_Isend
// run: tidy
#include "mpi_test.h"

enum { rounds = 5, ways = 7 };

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow a copy either
static void overwrite(int peer) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(NULL, 0, MPI_INT, peer, 0, world, &request); // site: overwritten
    MPI_Isend(NULL, 0, MPI_INT, peer, 0, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int nth = 0; nth < 2; nth++) MPI_Recv(NULL, 0, MPI_INT, peer, 0, world, MPI_STATUS_IGNORE);
}

static void end_each_way(MPI_Request *all) {
    MPI_Status statuses[1];
    int flag = 0, index = 0;
    MPI_Wait(all++, statuses);
    MPI_Waitall(1, all++, statuses);
    MPI_Waitany(1, all++, &index, statuses);
    MPI_Waitsome(1, all++, &flag, &index, statuses);
    MPI_Request_free(all++);
    while (all[0] != MPI_REQUEST_NULL) MPI_Test(all, &flag, statuses);
    while (all[1] != MPI_REQUEST_NULL) MPI_Testany(2, all, &index, &flag, statuses);
}

static void copy_and_end(int peer) {
    MPI_Request all[ways], request = MPI_REQUEST_NULL;
    for (int nth = 0; nth < ways; nth++) {
        if (nth % 2 == 0)
            MPI_Isend(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
        all[nth] = request;
    }
    for (int nth = 0; nth < ways; nth += 2)
        MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    end_each_way(all);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int peer = 1 - world_rank();
    for (int round = 0; round < rounds; round++)
        (is_run(argv, "tidy") ? copy_and_end : overwrite)(peer);
    MPI_Finalize();
    return passed();
}
