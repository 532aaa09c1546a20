// A hang is proved as well in an old job as in a new one, and in a huge wait as in a small one.
// Each run that passes is the legal program that looks most like one that hangs.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05
// timeout: 60
//
// run: sends
// status: 86
// stderr: deadlock
// run: wrong_tag
// status: 86
// stderr: deadlock
// run: sends_among_strays
// status: 86
// stderr: deadlock
// run: freed_receive
// status: 86
// stderr: deadlock
// run: freed_receive_took_the_message
// status: 86
// stderr: deadlock
// run: one_of_many_lost
// status: 86
// stderr: deadlock
// run: one_of_many_misnamed
// status: 86
// stderr: deadlock
// run: one_of_many_unreceived
// status: 86
// stderr: deadlock
// run: any_of_many
// status: 86
// stderr: deadlock
// run: late_receive
// run: freed_receive_takes_the_send
// run: last_of_many_is_late
#include "hang_test.h"

#include <stdlib.h>

enum { steps = 20000, batch = 500, many = 6000, large = 1 << 20 };

static char buffer[large];
static MPI_Request requests[many];
static MPI_Status statuses[many];
static int values[many];
static MPI_Comm comm;
static int peer;

// Far more tags than the ledger has lines.
static void grow_old(void) {
    for (int step = 0; step < steps; step += batch) {
        for (int nth = 0; nth < batch; nth++)
            MPI_Irecv(&values[nth], 1, MPI_INT, peer, step + nth, comm, &requests[nth]);
        for (int nth = 0; nth < batch; nth++) MPI_Send(&step, 1, MPI_INT, peer, step + nth, comm);
        MPI_Waitall(batch, requests, statuses);
    }
}

static void post_and_free(int count) {
    MPI_Irecv(buffer, count, MPI_CHAR, peer, 0, comm, requests);
    MPI_Request_free(requests);
}

static void post_many(void) {
    for (int tag = 0; tag < many; tag++)
        MPI_Irecv(&values[tag], 1, MPI_INT, peer, tag, comm, &requests[tag]);
}

static void send_all_but_the_last(void) {
    for (int tag = 0; tag < many - 1; tag++) MPI_Send(&tag, 1, MPI_INT, peer, tag, comm);
}

static void after_a_long_history(char **argv) {
    const int rank = world_rank();
    grow_old();
    if (is_run(argv, "sends_among_strays"))
        for (int stray = 1; stray < 4; stray++)
            MPI_Send(buffer, 1, MPI_CHAR, peer, steps + stray, comm);
    if (is_run(argv, "wrong_tag")) {
        MPI_Send(buffer, 1, MPI_CHAR, peer, steps + 1, comm);
        MPI_Recv(buffer, 1, MPI_CHAR, peer, steps, comm, MPI_STATUS_IGNORE); // site: wrong_tag
    }
    if (is_run(argv, "late_receive") && rank == 0) {
        // Both ranks block, but this receive takes the send.
        MPI_Irecv(buffer, large, MPI_CHAR, peer, steps, comm, requests);
        receive_from(peer);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Send(buffer, large, MPI_CHAR, peer, steps, comm); // site: sends sends_among_strays
    outlast_the_watch();
    send_to(peer);
}

static void with_a_freed_receive(char **argv) {
    post_and_free(large);
    if (is_run(argv, "freed_receive_takes_the_send")) {
        static const char message[large];
        if (world_rank() == 0) outlast_the_watch();
        MPI_Ssend(message, large, MPI_CHAR, peer, 0, comm);
        MPI_Barrier(comm);
        return;
    }
    MPI_Ssend(values, 1, MPI_CHAR, peer, 0, comm);
    if (is_run(argv, "freed_receive"))
        MPI_Ssend(values, 1, MPI_CHAR, peer, 0, comm); // site: freed_receive
    MPI_Probe(peer, 0, comm, MPI_STATUS_IGNORE);       // site: freed_receive_took_the_message
}

static void with_many_requests(char **argv) {
    int index = 0;
    if (is_run(argv, "any_of_many")) {
        post_many();
        MPI_Waitany(many, requests, &index, MPI_STATUS_IGNORE); // site: any_of_many
    } else if (is_run(argv, "one_of_many_unreceived")) {
        for (int tag = 0; tag < many && world_rank() == 0; tag++)
            MPI_Issend(&values[tag], 1, MPI_INT, peer, tag, comm, &requests[tag]);
        if (world_rank() == 0)
            MPI_Waitall(many, requests, statuses); // site: one_of_many_unreceived
        for (int tag = 0; tag < many - 1; tag++)
            MPI_Recv(values, 1, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE);
    } else if (world_rank() == 0) {
        post_many();
        MPI_Waitall(many, requests, statuses); // site: one_of_many_lost one_of_many_misnamed
    } else {
        send_all_but_the_last();
        if (is_run(argv, "one_of_many_misnamed")) MPI_Send(&index, 1, MPI_INT, peer, many, comm);
        if (!is_run(argv, "last_of_many_is_late")) return;
        outlast_the_watch();
        MPI_Send(&index, 1, MPI_INT, peer, many - 1, comm);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    peer = 1 - world_rank();
    if (strstr(argv[1], "of_many") != NULL)
        with_many_requests(argv);
    else if (strstr(argv[1], "freed") != NULL)
        with_a_freed_receive(argv);
    else
        after_a_long_history(argv);
    MPI_Finalize();
    return passed();
}
