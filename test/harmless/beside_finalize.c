// Rank 1 is in MPI_Finalize, and rank 0 seems to wait for it, until another thread ends the wait.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
//
// run: cancel
// run: own_message
// run: callback
// run: session
// needs: sessions
#include "harmless_test.h"

#include <pthread.h>

static MPI_Request cancelled;

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

static void *cancel_late(void *unused) {
    outlast_the_watch();
    MPI_Cancel(&cancelled);
    return unused;
}

static void *send_late(void *unused) {
    outlast_the_watch();
    send_to(0);
    return unused;
}

static int send_from_thread(MPI_Comm comm, int keyval, void *value, void *state) {
    (void)comm, (void)keyval, (void)value, (void)state;
    return pthread_join(start(send_late), NULL);
}

static void wait_until_cancelled(void) {
    int value = 0;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    cancelled = request;
    const pthread_t thread = start(cancel_late);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pthread_join(thread, NULL);
}

#ifdef MPI_SESSION_NULL
static MPI_Comm of_session;

static void *enter_barrier_late(void *unused) {
    outlast_the_watch();
    MPI_Barrier(of_session);
    return unused;
}

// MPI_Finalize ends only the world model.
static void meet_in_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &of_session);
    MPI_Group_free(&group);
    if (world_rank() == 0) {
        MPI_Barrier(of_session);
        MPI_Finalize();
    } else {
        const pthread_t thread = start(enter_barrier_late);
        MPI_Finalize();
        pthread_join(thread, NULL);
    }
    MPI_Comm_free(&of_session);
    MPI_Session_finalize(&session);
}
#endif

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    const int waits = world_rank() == 0;
#ifdef MPI_SESSION_NULL
    if (is_run(argv, "session")) {
        meet_in_session();
        return passed();
    }
#endif
    if (is_run(argv, "cancel") && waits) wait_until_cancelled();
    if (is_run(argv, "own_message") && waits) {
        const pthread_t thread = start(send_late);
        receive_from(MPI_ANY_SOURCE);
        pthread_join(thread, NULL);
    }
    if (is_run(argv, "callback") && waits) receive_from(1);
    if (is_run(argv, "callback") && !waits) {
        int keyval = MPI_KEYVAL_INVALID;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_from_thread, &keyval, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
        MPI_Comm_free_keyval(&keyval);
    }
    MPI_Finalize();
    return passed();
}
