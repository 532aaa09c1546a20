/* The jobs of this folder's tests, for two ranks. The first argument chooses one. */
#include "hangs/hidden_death.h"

static void await_file(const char *name) {
    while (access(name, F_OK) != 0) usleep(10000);
}

int main(int argc, char **argv) {
    int value = 1;
    if (getenv("HIDE_DEATH") != NULL) hide_death();
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* reduction */
    CHECK(value == 2);
    if (is_run(argv, "hangs")) MPI_Ssend(&value, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD); /* send */
    if (is_run(argv, "loses_rank_0") && rank == 0) raise(SIGKILL);
    if (is_run(argv, "loses_rank_1") && rank == 1) raise(SIGKILL);
    if (is_run(argv, "execs") && rank == 1)
        execlp("sh", "sh", "-c", "sleep 5; echo the other program finished; kill -9 $$", NULL);
    if (is_run(argv, "waits") && rank == 1) await_file("go");
    MPI_Barrier(MPI_COMM_WORLD); /* barrier */
    MPI_Finalize();
    return passed();
}
