// Under MPI_THREAD_MULTIPLE, a library asks for error codes on its own communicator. Its errors
// stay quiet, and one on the program's communicators is still fatal and explained.
//
// ranks: 2
// run: goes-on
// run: world
// needs: !abi
// status: failure
// stderr: dest is 7, but MPI_COMM_WORLD has ranks 0 to 1
// run: copy
// needs: !abi
// status: failure
// stderr: dest is 7, but communicator 3 has ranks 0 to 1
#include "mpi_test.h"

static int send_to_nobody(MPI_Comm comm) {
    const int error = MPI_Send(NULL, 0, MPI_INT, 7, 0, comm); // site: world copy
    return class_of(error);
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm library = MPI_COMM_NULL, part = MPI_COMM_NULL, copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &library);
    MPI_Comm_set_errhandler(library, MPI_ERRORS_RETURN);
    MPI_Comm_dup(library, &part);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    CHECK(send_to_nobody(library) == MPI_ERR_RANK && send_to_nobody(part) == MPI_ERR_RANK);
    if (!is_run(argv, "goes-on")) send_to_nobody(is_run(argv, "copy") ? copy : MPI_COMM_WORLD);

    // A copy keeps the handler that the world had when it was made.
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    CHECK(send_to_nobody(MPI_COMM_WORLD) == MPI_ERR_RANK);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    CHECK(send_to_nobody(copy) == MPI_ERR_RANK);
    MPI_Finalize();
    return passed();
}
