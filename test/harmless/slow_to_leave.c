// A rank has done its part of a call and is slow to return, while a peer that has moved on waits
// for its next message. A signal handler makes the delay.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.01
// run: unlock
// needs: openmpi4
// env: OMPI_MCA_osc=pt2pt
// run: intercomm_with_spawned_job
// needs: spawn !openmpi4
#include "harmless_test.h"

// The target stays out of MPI until the handler runs, so the unlock cannot be acknowledged sooner.
static void hand_over_lock(void) {
    const int value = 1;
    MPI_Win window = new_window();
    if (world_rank() == 0) {
        CHECK_OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window));
        MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_flush(1, window);
        send_to(1);
        wait_outside_mpi_for("target_left_mpi");
        interrupt_next_call(sleep_in_handler, 0);
        CHECK_OK(MPI_Win_unlock(1, window));
        send_to(1);
    } else {
        receive_from(0);
        announce("target_left_mpi");
        wait_outside_mpi_for("in_handler");
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        receive_from(0);
        MPI_Win_unlock(1, window);
    }
    MPI_Win_free(&window);
}

// The child joins only when rank 1 is in its handler, so rank 0 leaves the call long before rank 1.
static void connect_to_child(char **argv) {
    MPI_Comm family = MPI_COMM_NULL;
    MPI_Comm merged = MPI_COMM_NULL;
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_get_parent(&family);
    const int is_child = family != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &family,
                       MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(family, is_child, &merged);
    MPI_Barrier(merged);
    if (is_child) wait_outside_mpi_for("in_handler");
    if (world_rank() == 1) interrupt_next_call(sleep_in_handler, 0);
    MPI_Intercomm_create(MPI_COMM_WORLD, 0, merged, is_child ? 0 : 2, 0, &bridge);
    if (world_rank() == 1)
        send_to(0);
    else if (!is_child)
        receive_from(1);
    MPI_Barrier(bridge);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&family);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (is_run(argv, "intercomm_with_spawned_job"))
        connect_to_child(argv);
    else
        hand_over_lock();
    MPI_Finalize();
    return passed();
}
