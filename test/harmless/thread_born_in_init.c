// A thread that starts inside MPI_Init, as a GPU runtime's does, may later call MPI.
//
// ranks: 2
// needs: !sanitizer
// env: EXEUNT_WATCH_DELAY=0.01
// run: sleeping
// run: computing
#include "harmless_test.h"

#include <pthread.h>
#include <semaphore.h>

extern char **environ;

static enum { before_init, wanted, born } stage;
static pthread_t runtime;
static sem_t work_queued;
static void (*work)(void);

static void *work_then_send(void *unused) {
    while (sem_wait(&work_queued) != 0) continue;
    work();
    send_to(1 - world_rank());
    return unused;
}

static int starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Replaces libc's, to run code at the moment that the engine reads its settings.
char *getenv(const char *name) {
    if (stage == wanted && (starts_with(name, "MPIR_CVAR_CH") || starts_with(name, "PMIX_"))) {
        stage = born;
        CHECK(pthread_create(&runtime, NULL, work_then_send, NULL) == 0);
    }
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++)
        if (starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}

int main(int argc, char **argv) {
    int provided = 0;
    work = is_run(argv, "computing") ? compute_past_the_watch : outlast_the_watch;
    sem_init(&work_queued, 0, 0);
    stage = wanted;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(stage == born && provided == MPI_THREAD_MULTIPLE);
    MPI_Barrier(MPI_COMM_WORLD);
    sem_post(&work_queued);
    receive_from(1 - world_rank());
    CHECK(pthread_join(runtime, NULL) == 0);
    MPI_Finalize();
    return passed();
}
