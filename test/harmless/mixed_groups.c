// Rank 0 makes a communicator from a session's group, and rank 1 makes it from the world's. It is
// still one communicator, and so is each of its children.
//
// ranks: 2
// needs: sessions mpich
// env: EXEUNT_WATCH_DELAY=0.01
// run: itself
// run: dup
// run: split
#include "harmless_test.h"

int main(int argc, char **argv) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm mixed = MPI_COMM_NULL;
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Init(&argc, &argv);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    if (world_rank() == 0)
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    else
        MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Comm_create_from_group(group, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &mixed);
    MPI_Group_free(&group);
    if (is_run(argv, "dup")) MPI_Comm_dup(mixed, &child);
    if (is_run(argv, "split")) MPI_Comm_split(mixed, 0, -world_rank(), &child);
    keep_each_other_waiting(child != MPI_COMM_NULL ? child : mixed);
    if (child != MPI_COMM_NULL) MPI_Comm_free(&child);
    MPI_Comm_free(&mixed);
    MPI_Session_finalize(&session);
    MPI_Finalize();
    return passed();
}
