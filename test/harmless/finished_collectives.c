// A rooted collective can complete before every member has joined it. MPI_Waitall then waits only
// for its other request, whose sender is merely slow.
//
// ranks: 4
// env: EXEUNT_WATCH_DELAY=0.01
// run: broadcast
// run: scatter
#include "harmless_test.h"

enum { root, early, late, slow };

static MPI_Request join(char **argv, MPI_Comm members, int *value) {
    static const int shares[] = {5, 5, 5};
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_run(argv, "scatter"))
        MPI_Iscatter(shares, 1, MPI_INT, value, 1, MPI_INT, root, members, &request);
    else
        MPI_Ibcast(value, 1, MPI_INT, root, members, &request);
    return request;
}

int main(int argc, char **argv) {
    MPI_Comm members = MPI_COMM_NULL;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    int value = rank == root ? 5 : 0;
    int word = 0;
    MPI_Comm_split(MPI_COMM_WORLD, rank == slow, rank, &members);
    if (rank == slow) {
        wait_outside_mpi_for("waiting");
        outlast_the_watch();
        send_to(early);
    } else {
        if (rank == late) receive_from(early);
        requests[1] = join(argv, members, &value);
        if (rank == early) {
            MPI_Irecv(&word, 1, MPI_INT, slow, 0, MPI_COMM_WORLD, &requests[0]);
            announce("waiting");
        }
        CHECK_OK(MPI_Waitall(2, requests, statuses));
        CHECK(value == 5);
        if (rank == root) receive_from(early);
        if (rank == early) send_to(late);
        if (rank == early) send_to(root);
    }
    MPI_Comm_free(&members);
    MPI_Finalize();
    return passed();
}
