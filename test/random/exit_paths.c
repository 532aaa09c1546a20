/* Where a job calls MPI_Finalize from. A new path is a function and a row in the table. */
#include "libraries/libraries.h"
#include "program.h"

#include <unistd.h>

static int finalizes_in_early_handler;
static int finalizes_in_destructor;

static void finalize(void) {
    MPI_Finalize();
    end_disturbance();
    end_exit();
}

static void early_handler(void) {
    if (finalizes_in_early_handler) finalize();
}

__attribute__((destructor)) static void destructor(void) {
    if (finalizes_in_destructor) finalize();
}

static void *finalize_on_thread(void *unused) {
    finalize();
    return unused;
}

static void from_atexit_before_init(void) {
    finalizes_in_early_handler = 1;
}

static void from_atexit_after_init(void) {
    atexit(finalize);
}

static void from_program_destructor(void) {
    finalizes_in_destructor = 1;
}

static void from_library_destructor(void) {
    call_from_library_destructor(finalize);
}

static void from_library_atexit(void) {
    call_from_library_exit_handler(finalize);
}

static void then_exit_without_handlers(void) {
    finalize();
    fflush(stdout);
    _exit(0);
}

/* The standard wants the thread that initialized, but the engines take any. */
static void from_other_thread(void) {
    end_disturbance();
    if (job.checked && !job.threads)
        finalize(); /* another thread would break the thread level */
    else
        pthread_join(start_thread(finalize_on_thread, NULL), NULL);
}

typedef struct {
    const char *name;
    void (*take)(void);
    int on_second_thread; /* whether every MPI call, init too, is made off the process's first */
} ExitPath;

static const ExitPath paths[] = {
    {"from_main", finalize, 0},
    {"from_initializing_thread", finalize, 1},
    {"from_other_thread", from_other_thread, 0},
    {"from_atexit_before_init", from_atexit_before_init, 0},
    {"from_atexit_after_init", from_atexit_after_init, 0},
    {"from_program_destructor", from_program_destructor, 0},
    {"from_library_destructor", from_library_destructor, 0},
    {"from_library_atexit", from_library_atexit, 0},
    {"then_exit_without_handlers", then_exit_without_handlers, 0},
};

static const ExitPath *path_of_job(void) {
    for (int index = 0; index < COUNT_OF(paths); index++)
        if (strcmp(paths[index].name, job.only) == 0) return &paths[index];
    return &paths[draw_for_job("exit path", COUNT_OF(paths))];
}

int wants_mpi_on_second_thread(void) {
    return path_of_job()->on_second_thread;
}

void prepare_exit_before_init(void) {
    atexit(early_handler);
}

/* One rank takes the job's path, and each of the others takes it or finalizes at once. */
void finalize_somehow(Step *step) {
    if (draw(step, world_size()) == world_rank() || draw_alone(step, 2)) {
        record_step(path_of_job()->name);
        path_of_job()->take();
    } else {
        finalize();
    }
}

void list_exit_paths(void) {
    for (int index = 0; index < COUNT_OF(paths); index++) puts(paths[index].name);
}
