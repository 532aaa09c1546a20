// An error that the program is handed gets no report, unless the rank then ends the job or leaves
// others waiting.
//
// ranks: 2
//
// run: goes-on
// run: handlers-unchanged
// run: exits-much-later
// status: 5
// not-stderr: exeunt
// run: aborts
// status: 5
// stderr: its last MPI error
// stderr: the receive buffer of 16 bytes
// run: own-handler-aborts
// status: 5
// stderr: the receive buffer of 16 bytes
// run: exits
// status: 5
// stderr: the receive buffer of 16 bytes
// stderr: exits with status 5
// run: leaves-others-waiting
// status: 86
// stderr: rank 0's last MPI error
// stderr: the receive buffer of 16 bytes
#include "mpi_test.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void give_up(MPI_Comm *comm, int *code, ...) {
    CHECK(*code != MPI_SUCCESS);
    MPI_Abort(*comm, 5); // site: own-handler-aborts
}

static void truncate_at_rank_0(void) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request request = MPI_REQUEST_NULL;
    int words[10] = {0};
    if (world_rank() == 1) {
        MPI_Send(words, 10, MPI_INT, 0, 0, world); // site: aborts exits leaves-others-waiting
        return;
    }
    MPI_Irecv(words, 4, MPI_INT, 1, 0, world, &request); // site: aborts exits own-handler-aborts
    CHECK_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
}

static void check_handlers(void) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_File file = MPI_FILE_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);

    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_get_errhandler(file, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    if (is_run(argv, "handlers-unchanged")) check_handlers();
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    if (is_run(argv, "own-handler-aborts")) MPI_Comm_create_errhandler(give_up, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);

    if (is_run(argv, "goes-on"))
        CHECK_CLASS(MPI_Bcast(&argc, 1, MPI_INT, 9, MPI_COMM_WORLD), MPI_ERR_ROOT);
    truncate_at_rank_0();

    if (is_run(argv, "aborts") && rank == 0) MPI_Abort(MPI_COMM_WORLD, 5); // site: aborts
    if (is_run(argv, "leaves-others-waiting") && rank == 1) MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < 20 && is_run(argv, "exits-much-later"); step++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return strncmp(argv[1], "exits", 5) == 0 && rank == 0 ? 5 : passed();
}
