#include "serial_mpi.h"

static int calls;

int MPI_Init(int *argc, char ***argv) {
    calls++;
    return 0;
}

int MPI_Comm_size(int comm, int *size) {
    calls++;
    *size = 1;
    return comm != serial_world;
}

double MPI_Wtime(void) {
    return ++calls;
}

int MPI_Finalize(void) {
    calls++;
    return 0;
}

int serial_calls(void) {
    return calls;
}
