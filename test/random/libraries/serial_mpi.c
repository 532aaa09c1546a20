/* Stand-ins for MPI, as the sequential builds of some solvers have. Only a child links them. */
#include "serial_mpi.h"

int MPI_Init(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    return 0;
}

int MPI_Comm_size(int comm, int *size) {
    (void)comm;
    *size = 1;
    return 0;
}

int MPI_Finalize(void) {
    return 0;
}
