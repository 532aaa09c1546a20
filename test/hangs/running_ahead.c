// The root leaves a scatter that the other rank has not made, and is late for the barrier in
// which that rank waits. Engines let the two barriers match, so the job must run on.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
// needs: !openmpi
// not-stderr: deadlock
// stderr: It did not hang this time
//
// run: computes
// run: waits_for_late_rank
// ranks: 3
#include "hang_test.h"

int main(int argc, char **argv) {
    const int parts[2] = {0};
    int value = 0;
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &pair);
    if (rank == 0) MPI_Scatter(parts, 1, MPI_INT, &value, 1, MPI_INT, 0, pair);
    if (rank == (is_run(argv, "computes") ? 0 : 2)) outlast_the_watch();
    if (rank == 2) send_to(0);
    if (rank == 0 && !is_run(argv, "computes")) receive_from(2);
    MPI_Barrier(pair);
    if (rank == 1) MPI_Scatter(parts, 1, MPI_INT, &value, 1, MPI_INT, 0, pair);
    MPI_Finalize();
    return passed();
}
