// Threads that only each other could wake do not keep a deadlock from being proven.
//
// ranks: 2
// flags: -fopenmp
// env: EXEUNT_WATCH_DELAY=0.05
// status: 86
// stderr: deadlock
//
// run: idle_threads
// nodes: 1 2
// run: spent_sources
// run: openmp
// run: several_blocked
// stderr: another thread
// run: own_mutex
// nodes: 1 2
// stderr: rank 1 sleeps outside MPI
// run: lock_order
// stderr: rank 1 sleeps outside MPI
#include "sleeps.h"

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

static void *wait_on_semaphore(void *unused) {
    take(&woken);
    return unused;
}

static void *wait_on_condition(void *unused) {
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&locks[0]);
    for (;;) pthread_cond_wait(&never, &locks[0]);
    return unused;
}

static void *receive(void *unused) {
    int value = 0;
    const int peer = 1 - world_rank();
    MPI_Recv(&value, 1, MPI_INT, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: idle_threads
    return unused;
}

static void *lock_backwards(void *unused) {
    pthread_mutex_lock(&locks[1]);
    sem_post(&woken);
    pthread_mutex_lock(&locks[0]);
    return unused;
}

// A timer that is not armed, and a child that has ended, wake nobody.
static void leave_spent_sources(void) {
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    if (fork() == 0) _exit(0);
}

// A handler begins no parallel region, so it cannot wake the pool.
static void start_openmp_pool(void) {
    int threads = 0;
    signal(SIGUSR2, post_woken);
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    CHECK(threads == 3);
}

static void stick_outside_mpi(char **argv) {
    pthread_mutex_lock(&locks[0]);
    if (is_run(argv, "own_mutex")) pthread_mutex_lock(&locks[0]); // site: own_mutex
    start(lock_backwards);
    take(&woken);
    pthread_mutex_lock(&locks[1]); // site: lock_order
}

int main(int argc, char **argv) {
    const int outside = is_run(argv, "own_mutex") || is_run(argv, "lock_order");
    int provided = 0;
    sem_init(&woken, 0, 0);
    MPI_Init_thread(&argc, &argv, outside ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &provided);
    if (outside) {
        if (world_rank() == 1) stick_outside_mpi(argv);
    } else if (is_run(argv, "openmp")) {
        start_openmp_pool();
    } else if (is_run(argv, "several_blocked")) {
        start(receive);
        pthread_join(start(receive), NULL);
    } else {
        if (is_run(argv, "spent_sources")) leave_spent_sources();
        start(wait_on_semaphore);
        start(wait_on_condition);
    }
    receive(NULL);
    return 1;
}
