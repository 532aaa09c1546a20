// Thread-local data comes out of each new thread's stack. If it is larger than the stack limit,
// a thread gets only a few pages by default. Open MPI's own threads do not survive that.
//
// ranks: 2
// nodes: 1 2
// needs: !sanitizer
// env: EXEUNT_WATCH_DELAY=0.01
// run: above_the_limit
// needs: !openmpi
// run: below_the_limit
// run: deadlock
// needs: !openmpi
// status: 86
// stderr: deadlock
#include "harmless_test.h"

static _Thread_local volatile char scratch[5 << 20];

int main(int argc, char **argv) {
    restart_with_stack_limit(argv, is_run(argv, "below_the_limit") ? 8 << 20 : 2 << 20);
    MPI_Init(&argc, &argv);
    scratch[sizeof scratch - 1] = 1;
    if (is_run(argv, "deadlock")) receive_from(1 - world_rank());
    keep_each_other_waiting(MPI_COMM_WORLD);
    MPI_Finalize();
    return passed();
}
