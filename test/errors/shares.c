// In a collective whose sizes may vary, a share that is too large is explained with both sizes.
// The communicator numbers its members backwards, and the report gives world ranks. MPICH 4 does
// not notice the fault in the nonblocking form.
//
// ranks: 2
// status: failure
//
// run: gatherv
// nodes: 1 2
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: scatterv
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: allgatherv
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: alltoallv
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: alltoallw
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: nonblocking
// needs: openmpi
// stderr: rank 1 sends 40 bytes to this rank, which expects 16 bytes
// run: alltoall
// stderr: sends 40 bytes to
// stderr: expects 16 bytes
#include "mpi_test.h"

// Rank 0 is the one that fails.
enum { sender = 0, receiver = 1 };

static int out[64], in[64];
static const int starts[2] = {0, 32};
static MPI_Comm comm;

// The root has gone on, with other counts in the same array, by the time that the error comes.
static void scatter_twice(void) {
    int counts[2] = {4, 10};
    MPI_Scatterv(out, counts, starts, MPI_INT, in, 4, MPI_INT, sender, comm); // site: scatterv
    counts[receiver] = 4;
    MPI_Scatterv(out, counts, starts, MPI_INT, in, 4, MPI_INT, sender, comm);
}

static void exchange_typed(int member) {
    const int sent[2] = {4, member == sender ? 5 : 4};
    const int expected[2] = {4, 4};
    const MPI_Datatype from[2] = {MPI_INT, member == sender ? MPI_DOUBLE : MPI_INT};
    const MPI_Datatype to[2] = {MPI_INT, MPI_INT};
    MPI_Alltoallw(out, sent, starts, from, in, expected, starts, to, comm); // site: alltoallw
}

static void gather_later(int count, const int *sizes) {
    MPI_Request call = MPI_REQUEST_NULL;
    MPI_Datatype type = MPI_INT;
    const int root = receiver;
    MPI_Igatherv(out, count, type, in, sizes, starts, type, root, comm, &call); // site: nonblocking
    MPI_Wait(&call, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int member = 1 - world_rank();
    MPI_Comm_split(MPI_COMM_WORLD, 0, member, &comm);
    MPI_Datatype type = MPI_INT;
    const int count = member == sender ? 10 : 4;
    const int four[2] = {4, 4};
    if (is_run(argv, "gatherv")) {
        MPI_Gatherv(out, count, type, in, four, starts, type, receiver, comm); // site: gatherv
    } else if (is_run(argv, "scatterv")) {
        scatter_twice();
    } else if (is_run(argv, "allgatherv")) {
        const int counts[2] = {count, 4};
        MPI_Allgatherv(MPI_IN_PLACE, 0, type, in, counts, starts, type, comm); // site: allgatherv
    } else if (is_run(argv, "alltoallv")) {
        const int sent[2] = {4, count};
        MPI_Alltoallv(out, sent, starts, type, in, four, starts, type, comm); // site: alltoallv
    } else if (is_run(argv, "alltoallw")) {
        exchange_typed(member);
    } else if (is_run(argv, "nonblocking")) {
        gather_later(count, four);
    } else {
        MPI_Alltoall(out, 10, type, in, 4, type, comm); // site: alltoall
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
