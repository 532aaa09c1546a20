/* A tool that a rank starts. It succeeds only if its calls reach its own stand-ins for MPI. */
#include "../libraries/serial_mpi.h"

int main(int argc, char **argv) {
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(0, &size);
    MPI_Finalize();
    return size == 1 ? 0 : 1;
}
