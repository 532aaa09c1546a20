// EXEUNT_DEBUG logs each decision of the watch, with its reason.
//
// ranks: 2
// env: EXEUNT_DEBUG=on EXEUNT_WATCH_DELAY=0.05
//
// run: deadlock
// status: 86
// stderr: rank 0: this rank runs the agent of node 0
// stderr: took a snapshot, since a rank has begun to wait
// stderr: a deadlock needs a second one
// stderr: verdict: deadlock
// stderr: reporting, and ending the job: the hang is proved
//
// run: ring
// ranks: 4
// status: 86
// stderr: 4 ranks are stuck; runs of alike ranks: 2
//
// run: deferred_free
// env: EXEUNT_ON_DEADLOCK=defer
// stderr: is deferred: of 2 members, 1 are in it, 1 agreed, 0 refused and 2 confirmed
//
// run: off
// env: EXEUNT_WATCH=off
// stderr: rank 1: the watch is off: rank 0 has EXEUNT_WATCH=off
#include "hang_test.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (is_run(argv, "deadlock")) receive_from(1 - world_rank());
    if (is_run(argv, "ring")) receive_from((world_rank() + 3) % 4);
    MPI_Win window = new_window();
    if (is_run(argv, "deferred_free") && world_rank() == 0) MPI_Win_free(&window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (window != MPI_WIN_NULL) MPI_Win_free(&window);
    MPI_Finalize();
    return passed();
}
