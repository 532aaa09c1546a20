// The rank that LATE_RANK names finalizes from a hook, and the other at once. The argument names
// the hook: a function of libhooks.so, or `atexit` for a handler older than MPI_Init.
#include "../harmless_test.h"

#include <dlfcn.h>

static int is_late;

// The punctual rank lingers, to show that the late one's exit does not take the job down.
void finish(void) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized) return;
    if (is_late) usleep(300 * 1000);
    CHECK_OK(MPI_Finalize());
    if (is_late) return;
    usleep(200 * 1000);
    passed();
}

void start(void) {
    MPI_Init(NULL, NULL);
    is_late = world_rank() == atoi(getenv("LATE_RANK"));
    MPI_Barrier(MPI_COMM_WORLD);
    if (!is_late) finish();
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (is_run(argv, "atexit")) {
        CHECK(atexit(finish) == 0);
    } else {
        void *hooks = dlopen("./libhooks.so", RTLD_NOW);
        CHECK(hooks != NULL);
        void (*call_later)(void (*)(void)) = dlsym(hooks, argv[1]);
        CHECK(call_later != NULL);
        call_later(finish);
    }
    start();
    return 0;
}
