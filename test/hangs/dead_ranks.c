// A rank dies, the launcher lets the job go on, and others wait for it. Rank 0 runs the root agent,
// and on two nodes of two ranks, rank 2 runs the other one.
//
// needs: mpich
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.1
// timeout: 60
// status: 86
// stderr: deadlock
//
// run: in_a_barrier
// args: 1
// stderr: rank 1 died, and others wait for it
// stderr: died; its last blocking call was MPI_Allreduce
//
// run: crash_of_the_agent
// args: 0
// stdout: the program's handler ran
// stderr: rank 0 died, and others wait for it
// stderr: died; its last blocking call was MPI_Allreduce
//
// run: root_of_two_nodes
// ranks: 4
// nodes: 2
// args: 0
// stderr: rank 0 died, and others wait for it
//
// run: leader_of_the_other_node
// ranks: 4
// nodes: 2
// args: 2
// stderr: rank 2 died, and others wait for it
//
// run: alone_on_its_node
// nodes: 2
// args: 1
// stderr: rank 1 died, and others wait for it
//
// run: root_alone_on_its_node
// nodes: 2
// args: 0
// stderr: rank 0 died, and others wait for it
#include "hidden_death.h"

static void on_crash(int number) {
    static const char text[] = "the program's handler ran\n";
    if (write(STDOUT_FILENO, text, sizeof text - 1) > 0) signal(number, SIG_DFL);
    raise(number);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    const int victim = atoi(argv[2]);
    int value = 0;
    hide_death();
    MPI_Init(NULL, NULL);
    signal(SIGSEGV, on_crash);
    // clang-format off
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // site: in_a_barrier crash_of_the_agent root_of_two_nodes leader_of_the_other_node
    // clang-format on
    if (world_rank() == victim) {
        outlast_the_watch();
        raise(is_run(argv, "crash_of_the_agent") ? SIGSEGV : SIGKILL);
    }
    if (is_run(argv, "in_a_barrier")) MPI_Barrier(MPI_COMM_WORLD); // site: in_a_barrier
    receive_from(victim);
    return 1;
}
