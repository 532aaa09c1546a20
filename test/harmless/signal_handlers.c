// A rank that runs a signal handler inside an MPI call drains no messages, so a peer's small sends
// block until the handler returns. That is no deadlock. Handlers that have returned hide none.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.01
// run: sleeping
// run: spinning
// run: not_deferred
// run: on_own_stack
// run: one_shot
// run: deadlock_afterwards
// status: 86
// stderr: deadlock
#include "harmless_test.h"

enum { more_than_a_queue_holds = 3000 };

static volatile sig_atomic_t handled;

static void spin_in_handler(int signal_number) {
    (void)signal_number;
    announce("in_handler");
    compute_past_the_watch();
}

static void return_at_once(int signal_number) {
    (void)signal_number;
    handled = 1;
    announce("in_handler");
}

static void give_handlers_a_stack(void) {
    static char room[1 << 18];
    const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    CHECK(sigaltstack(&stack, NULL) == 0);
}

static int flags_for(char **argv) {
    if (is_run(argv, "not_deferred")) return SA_NODEFER;
    if (is_run(argv, "on_own_stack")) return SA_ONSTACK | SA_NODEFER;
    if (is_run(argv, "one_shot")) return SA_RESETHAND | SA_NODEFER;
    return 0;
}

static void pile_up_sends(char **argv) {
    if (world_rank() == 0) {
        interrupt_next_call(is_run(argv, "spinning") ? spin_in_handler : sleep_in_handler,
                            flags_for(argv));
        MPI_Barrier(MPI_COMM_WORLD);
        for (int count = 0; count < more_than_a_queue_holds; count++) receive_from(1);
    } else {
        wait_outside_mpi_for("in_handler");
        for (int count = 0; count < more_than_a_queue_holds; count++) send_to(0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

// Each handler leaves its frame behind, below the very call that then hangs.
static void deadlock_after_handlers(void) {
    static char large[1 << 22];
    static const int flags[] = {SA_ONSTACK, SA_RESETHAND, SA_NODEFER, 0};
    if (world_rank() == 0) {
        for (int index = 0; index < 4; index++) {
            handled = 0;
            interrupt_next_call(return_at_once, flags[index]);
            MPI_Barrier(MPI_COMM_WORLD); // site: deadlock_afterwards
            CHECK(handled);
        }
    } else {
        for (int index = 0; index < 4; index++) {
            wait_outside_mpi_for("in_handler");
            CHECK(unlink("in_handler") == 0);
            if (index < 3) MPI_Barrier(MPI_COMM_WORLD);
        }
        MPI_Send(large, sizeof large, MPI_CHAR, 0, 0, MPI_COMM_WORLD); // site: deadlock_afterwards
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    give_handlers_a_stack();
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_run(argv, "deadlock_afterwards"))
        deadlock_after_handlers();
    else
        pile_up_sends(argv);
    MPI_Finalize();
    return passed();
}
