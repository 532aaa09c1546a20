/* A job with one barrier, and one leak for finalize to report. */
#include "../fault_test.h"

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return passed();
}
