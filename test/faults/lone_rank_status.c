// A job of one rank ends with Exeunt's status, though Hydra sees the rank's connection close before
// it can reap the rank. On a busy node that happens by chance. Its destructors run first.
//
// ranks: 1
// needs: mpich
// stdout: the destructor ran
// run: deadlock
// status: 86
// stderr: deadlock
// run: finding
// env: EXEUNT_CHECK=on
// status: 88
// stderr: has color -7
#include "mpi_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void exit_slowly(int status, void *unused) {
    (void)status;
    (void)unused;
    const char *connection = getenv("PMI_FD");
    if (connection != NULL) close((int)strtol(connection, NULL, 10));
    usleep(300 * 1000);
}

// The handler that it adds is the last of all to run.
__attribute__((destructor)) static void at_the_end(void) {
    printf("the destructor ran\n");
    CHECK(on_exit(exit_slowly, NULL) == 0);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int word = 0;
    MPI_Comm part = MPI_COMM_NULL;
    if (is_run(argv, "finding")) MPI_Comm_split(MPI_COMM_WORLD, -7, 0, &part);
    MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
