// Buffers that are changed or used while an operation has them, or that overlap.
//
// ranks: 1
// env: EXEUNT_CHECK=on
// run: legal
// ranks: 2
// run: changed
// status: 88
// stderr: was changed before the operation was complete
// run: changed_after_start
// status: 88
// stderr: buffer-changed
// run: changed_in_collective
// ranks: 2
// status: 88
// stderr: the send buffer of MPI_Iallreduce
// run: two_receives
// status: 88
// stderr: overlaps that of a pending receive
// run: receive_over_send
// status: 88
// stderr: overlaps that of a pending send
// run: send_over_receive
// ranks: 2
// status: 88
// stderr: the send buffer of MPI_Send
// run: aliased
// status: 88
// stderr: the send and receive buffers of MPI_Sendrecv
// run: aliased_in_collective
// status: 88
// stderr: the send and receive buffers of MPI_Allreduce
// run: self_overlap
// status: 88
// stderr: receives into a buffer that overlaps itself
#include "scenarios.h"

static int out[16];
static int in[16];

static void take(int count) {
    MPI_Recv(in, count, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

// The gaps of a datatype are the program's.
static void changed(int wrong) {
    MPI_Request request;
    MPI_Datatype even = strided(4, 1, 2, MPI_INT);
    MPI_Isend(out, 1, even, 0, 0, MPI_COMM_SELF, &request); // site: changed
    MPI_Type_free(&even);
    out[wrong ? 4 : 3]++;
    take(4);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // site: changed
    out[4]++;
}

static void changed_after_start(int wrong) {
    MPI_Request request;
    MPI_Send_init(out, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // site: changed_after_start
    out[0]++;
    MPI_Start(&request); // site: changed_after_start
    take(4);
    // The program may also learn in this way that the send is complete.
    for (int done = wrong; !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    out[0]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void changed_in_collective(int wrong) {
    MPI_Request request;
    MPI_Iallreduce(out, in, 4, MPI_INT, MPI_SUM, WORLD, &request); // site: changed_in_collective
    out[wrong ? 3 : 4]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// Two columns of one matrix interleave.
static void two_receives(int wrong) {
    MPI_Request requests[2];
    MPI_Datatype column = strided(4, 1, 2, MPI_INT);
    MPI_Irecv(in, 1, column, rank, 0, WORLD, &requests[0]);                   // site: two_receives
    MPI_Irecv(in + (wrong ? 6 : 1), 1, column, rank, 0, WORLD, &requests[1]); // site: two_receives
    for (int index = 0; index < 2; index++) {
        MPI_Send(out, 4, MPI_INT, rank, 0, WORLD);
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&column);
}

// Pending sends may share their bytes.
static void receive_over_send(int wrong) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(out, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]); // site: receive_over_send
    MPI_Isend(out, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    MPI_Recv(out + 4 - wrong, 4, MPI_INT, 0, 0, MPI_COMM_SELF, statuses); // site: receive_over_send
    take(4);
    MPI_Waitall(2, requests, statuses);
}

// A reply cannot overwrite the buffer before the question has left it.
static void send_over_receive(int wrong) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1 && !wrong)
        MPI_Recv(in, 4, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Irecv(in, 4, MPI_INT, 1 - rank, 0, WORLD, &request); // site: send_over_receive
    MPI_Send(in, 4, MPI_INT, 1 - rank, 0, WORLD);                // site: send_over_receive
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void aliased(int wrong) {
    MPI_Status got;
    int *const to = out + 4 - wrong;
    const int none = MPI_PROC_NULL;
    MPI_Sendrecv(out, 4, MPI_INT, rank, 0, to, 4, MPI_INT, rank, 0, WORLD, &got); // site: aliased
    MPI_Sendrecv(out, 4, MPI_INT, none, 0, out, 4, MPI_INT, none, 0, WORLD, &got);
}

static void aliased_in_collective(int wrong) {
    MPI_Allreduce(out, out + 4 - wrong, 4, MPI_INT, MPI_SUM, WORLD); // site: aliased_in_collective
    MPI_Allreduce(MPI_IN_PLACE, out, 4, MPI_INT, MPI_SUM, WORLD);
}

// A send may name a byte twice.
static void self_overlap(int wrong) {
    MPI_Status got;
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Datatype twice = strided(2, 2, 1, MPI_INT);
    MPI_Datatype type = wrong ? twice : MPI_INT;
    const int count = wrong ? 1 : 4;
    MPI_Sendrecv(out, 1, twice, 0, 0, in, count, type, 0, 0, self, &got); // site: self_overlap
    MPI_Type_free(&twice);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {
        SCENARIO(changed),      SCENARIO(changed_after_start),   SCENARIO(changed_in_collective),
        SCENARIO(two_receives), SCENARIO(receive_over_send),     SCENARIO(send_over_receive),
        SCENARIO(aliased),      SCENARIO(aliased_in_collective), SCENARIO(self_overlap)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
