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
// run: in_a_halo_exchange
// ranks: 3
// args: 1
// stderr: rank 1 died, and others wait for it
//
// run: in_a_ring
// ranks: 3
// args: 1
// stderr: rank 1 died, and others wait for it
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

static void exchange_with_neighbours(void) {
    int halo[2] = {0, 0}, edge = 0;
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        const int peer = (world_rank() + 1 + side) % 3;
        MPI_Irecv(&halo[side], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(&edge, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses); // site: in_a_halo_exchange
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
    if (is_run(argv, "in_a_halo_exchange")) exchange_with_neighbours();
    while (is_run(argv, "in_a_ring"))
        MPI_Sendrecv_replace(&value, 1, MPI_INT, (world_rank() + 1) % 3, 0, (world_rank() + 2) % 3,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive_from(victim);
    return 1;
}
