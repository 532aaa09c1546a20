// Rank 0 runs the command in the argument, which must succeed.
#include "mpi_test.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (world_rank() == 0) CHECK(system(argv[1]) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return passed();
}
