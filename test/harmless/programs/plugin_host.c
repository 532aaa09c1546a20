// Rank 1 loads plugin.so, which waits until a thread of rank 0 has run the command in the argument.
// Rank 0 waits too, so the job is in a stall meanwhile.
#include "../harmless_test.h"

#include <dlfcn.h>
#include <pthread.h>

static void *run_then_send(void *command) {
    CHECK(system(command) != -1);
    send_to(1);
    return NULL;
}

int main(int argc, char **argv) {
    int provided = 0;
    pthread_t helper;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    if (world_rank() == 1) {
        CHECK(dlopen("./plugin.so", RTLD_NOW) != NULL);
        return passed();
    }
    wait_outside_mpi_for("in_constructor");
    CHECK(pthread_create(&helper, NULL, run_then_send, argv[1]) == 0);
    receive_from(1);
    CHECK(pthread_join(helper, NULL) == 0);
    MPI_Finalize();
    return 0;
}
