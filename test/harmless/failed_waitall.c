// Open MPI's MPI_Waitall returns at the first error, though a send beside it is still pending. Here
// that send is received only after the call has returned.
//
// ranks: 2
// needs: openmpi
// env: EXEUNT_WATCH_DELAY=0.01
// timeout: 15
// run: returned
// run: statuses_ignored
// run: handler
// run: fatal
// status: failure
// not-stderr: deadlock
// stdout: waiting
#include "harmless_test.h"

enum { too_long = 1, pending };

static char large[1 << 22];
static int handler_calls;

static void count_error(MPI_Comm *comm, int *code, ...) {
    CHECK(*comm == MPI_COMM_WORLD && class_of(*code) == MPI_ERR_TRUNCATE);
    handler_calls++;
}

static void choose_handler(char **argv) {
    if (is_run(argv, "handler")) {
        MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
        MPI_Comm_create_errhandler(count_error, &handler);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
        MPI_Errhandler_free(&handler);
    } else if (!is_run(argv, "fatal")) {
        return_errors();
    }
}

static void fail_and_recover(char **argv) {
    const int ignored = is_run(argv, "statuses_ignored");
    char byte = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(large, sizeof large, MPI_CHAR, 1, pending, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&byte, 1, MPI_CHAR, 1, too_long, MPI_COMM_WORLD, &requests[1]);
    puts("waiting");
    fflush(stdout);
    announce("waiting");
    const int error = MPI_Waitall(2, requests, ignored ? MPI_STATUSES_IGNORE : statuses);
    CHECK(!is_run(argv, "fatal"));
    CHECK_CLASS(error, MPI_ERR_IN_STATUS);
    CHECK(handler_calls == is_run(argv, "handler"));
    CHECK(requests[0] != MPI_REQUEST_NULL);
    if (!ignored) {
        CHECK_CLASS(statuses[0].MPI_ERROR, MPI_ERR_PENDING);
        CHECK_CLASS(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
        CHECK(statuses[1].MPI_SOURCE == 1 && statuses[1].MPI_TAG == too_long);
    }
    send_to(1);
    CHECK_OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    choose_handler(argv);
    if (world_rank() == 0) {
        fail_and_recover(argv);
    } else {
        wait_outside_mpi_for("waiting");
        usleep(100 * 1000);
        MPI_Send(large, 16, MPI_CHAR, 0, too_long, MPI_COMM_WORLD);
        receive_from(0);
        MPI_Recv(large, sizeof large, MPI_CHAR, 0, pending, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return passed();
}
