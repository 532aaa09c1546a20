// A job of one rank, on the MPI whose name is the argument.
#include "mpi_test.h"

int main(int argc, char **argv) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Init(&argc, &argv);
    MPI_Get_library_version(version, &length);
    CHECK(strstr(version, argv[1]) != NULL);
    CHECK(world_size() == 1);
    return MPI_Finalize();
}
