/* A step that uses a session beside the world model. */
#include "program.h"

/* Each member takes the group of one communicator from a session or from MPI_COMM_WORLD. */
void session_communicator(Step *step, Team *team) {
#ifdef MPI_SESSION_NULL
    /* MPICH 4.0 makes only the whole job's communicator this way, in the order of world ranks. */
    if (team->size != world_size()) return;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    finish_pending(step);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    if (draw_alone(step, 2))
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    else
        MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Comm_create_from_group(group, "random", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    Team made = team_of(comm);
    token_ring(step, &made);
    free_team(&made);
    MPI_Session_finalize(&session);
#else
    communicator_step(step, team);
#endif
}
