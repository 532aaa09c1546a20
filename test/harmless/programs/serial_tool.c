// Succeeds only if each of its calls reached the stand-ins.
#include "serial_mpi.h"

int main(int argc, char **argv) {
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(serial_world, &size);
    MPI_Wtime();
    MPI_Finalize();
    return size != 1 || serial_calls() != 4;
}
