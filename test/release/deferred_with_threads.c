// A lone free is put off at MPI_THREAD_MULTIPLE if the other threads are dormant, and not while one
// of them may yet make the missing call.
//
// ranks: 2
// env: EXEUNT_ON_DEADLOCK=defer EXEUNT_WATCH_DELAY=0.05
//
// run: dormant
// nodes: 1 2
// stderr: put off
// run: frees_late
#include "../hangs/hang_test.h"

#include <pthread.h>
#include <semaphore.h>

static MPI_Win window;
static sem_t may_free;

static void *free_when_told(void *unused) {
    while (sem_wait(&may_free) != 0) continue;
    CHECK_OK(MPI_Win_free(&window));
    return unused;
}

static void *tell_late(void *unused) {
    outlast_the_watch();
    sem_post(&may_free);
    return unused;
}

int main(int argc, char **argv) {
    int provided = 0;
    pthread_t threads[2];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    window = new_window();
    if (world_rank() == 0) {
        CHECK_OK(MPI_Win_free(&window)); // site: dormant
        send_to(1);
    } else {
        const int late = is_run(argv, "frees_late");
        sem_init(&may_free, 0, 0);
        CHECK(pthread_create(&threads[0], NULL, free_when_told, NULL) == 0);
        if (late) CHECK(pthread_create(&threads[1], NULL, tell_late, NULL) == 0);
        receive_from(0);
        if (late)
            pthread_join(threads[1], NULL);
        else
            sem_post(&may_free);
        pthread_join(threads[0], NULL);
    }
    MPI_Finalize();
    return passed();
}
