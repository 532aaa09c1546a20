// Ranks 0 and 1 outlive the fault that the argument names.
#include "../harmless_test.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#ifdef OMPI_HAVE_MPI_EXT_FTMPI

enum { victim = 2 };

static void notice_death(void) {
    int word = 0;
    CHECK_CLASS(MPI_Recv(&word, 1, MPI_INT, victim, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                MPIX_ERR_PROC_FAILED);
}

static void revoke_world(void) {
    int word = 0;
    if (world_rank() == 0) {
        receive_from(1);
        receive_from(victim);
        CHECK_OK(MPIX_Comm_revoke(MPI_COMM_WORLD));
    } else {
        send_to(0);
        CHECK_CLASS(MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    MPIX_ERR_REVOKED);
    }
}

// Both requests are under way when the peer dies.
static void wait_for_victim(void) {
    static char large[1 << 22];
    int word = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(large, sizeof large, MPI_CHAR, victim, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&word, 1, MPI_INT, victim, 0, MPI_COMM_WORLD, &requests[1]);
    announce("ready_0");
    const int error = class_of(MPI_Waitall(2, requests, statuses));
    CHECK(error == MPI_ERR_IN_STATUS || error == MPIX_ERR_PROC_FAILED);
    CHECK(class_of(statuses[0].MPI_ERROR) == MPIX_ERR_PROC_FAILED ||
          class_of(statuses[1].MPI_ERROR) == MPIX_ERR_PROC_FAILED);
}

static void regroup(void) {
    MPI_Comm survivors = MPI_COMM_NULL;
    CHECK_OK(MPIX_Comm_shrink(MPI_COMM_WORLD, &survivors));
    CHECK_OK(MPI_Barrier(survivors));
    CHECK_OK(MPI_Comm_free(&survivors));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    return_errors();
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_run(argv, "finalize_after_revoke")) {
        revoke_world();
    } else if (rank == victim) {
        wait_outside_mpi_for("ready_0");
        wait_outside_mpi_for("ready_1");
        usleep(100 * 1000);
        raise(SIGKILL);
    } else if (rank == 0 && is_run(argv, "waitall_on_dead_peer")) {
        wait_for_victim();
    } else {
        announce(rank == 0 ? "ready_0" : "ready_1");
        notice_death();
    }
    regroup();
    CHECK_OK(MPI_Finalize());
    return rank == victim ? 0 : passed();
}

#else

int main(void) {
    puts("this engine has no fault tolerance");
    return 1;
}

#endif
