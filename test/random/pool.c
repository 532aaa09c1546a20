/* A pool of idle threads, as OpenMP and GPU runtimes keep. A job has none, or starts it before,
 * during or after MPI_Init. Background work goes to the pool if there is one. */
#include "program.h"

#include <semaphore.h>

enum { pool_size = 2 };

typedef enum { no_pool, before_init, during_init, after_init } PoolStart;

static sem_t queued;
static sem_t finished;
static void *(*task)(void *);
static void *task_argument;
static pthread_t starter;
static pthread_t task_thread; /* if there is no pool */

static PoolStart pool_start(void) {
    static const PoolStart mix[] = {no_pool,     no_pool,     no_pool,     no_pool,   no_pool,
                                    before_init, during_init, during_init, after_init};
    return mix[draw_for_job("pool", COUNT_OF(mix))];
}

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static void *serve(void *unused) {
    for (;;) {
        take(&queued);
        task(task_argument);
        sem_post(&finished);
    }
    return unused;
}

static void start_pool(void) {
    for (int index = 0; index < pool_size; index++) pthread_detach(start_thread(serve, NULL));
}

/* The engines take longer than this to initialize. */
static void *start_pool_soon(void *unused) {
    sleep_for(0.01);
    start_pool();
    return unused;
}

void start_pool_before_init(void) {
    sem_init(&queued, 0, 0);
    sem_init(&finished, 0, 0);
    if (pool_start() == before_init) start_pool();
    if (pool_start() == during_init) starter = start_thread(start_pool_soon, NULL);
}

void start_pool_after_init(void) {
    if (pool_start() == during_init) pthread_join(starter, NULL);
    if (pool_start() == after_init) start_pool();
}

/* One task runs at a time, and `await_background` must follow it. */
void run_in_background(void *(*function)(void *), void *argument) {
    task = function;
    task_argument = argument;
    if (pool_start() == no_pool)
        task_thread = start_thread(function, argument);
    else
        sem_post(&queued);
}

void await_background(void) {
    enter_own_code();
    if (pool_start() == no_pool)
        pthread_join(task_thread, NULL);
    else
        take(&finished);
    leave_own_code();
}
