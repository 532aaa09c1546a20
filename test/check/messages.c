// A message's type signature is compared with that of the receive that gets it.
//
// ranks: 2
// env: EXEUNT_CHECK=on
// run: legal
// nodes: 1 2
// run: basic
// nodes: 1 2
// status: 88
// stderr: rank 0 sent 2 MPI_INT
// stderr: rank 1 receives up to 4 MPI_FLOAT
// stderr: MPI-4.1, 3.3.1
// run: derived
// status: 88
// stderr: {1 MPI_INT, 1 MPI_DOUBLE}
// stderr: {1 MPI_DOUBLE, 1 MPI_INT}
// run: untyped
// status: 88
// stderr: untyped-bytes
// run: wildcards
// status: 88
// stderr: type-mismatch
// run: persistent
// status: 88
// run: matched_probe
// status: 88
// stderr: MPI_Mrecv
// run: inter
// status: 88
// stderr: MPI_Sendrecv
#include "scenarios.h"

static double out[8];
static double in[8];

// The message is shorter than its receive.
static void basic(int wrong) {
    MPI_Datatype type = wrong ? MPI_FLOAT : MPI_INT32_T;
    if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);                // site: basic
    if (rank == 1) MPI_Recv(in, 4, type, 0, 0, WORLD, MPI_STATUS_IGNORE); // site: basic
}

static void derived(int wrong) {
    MPI_Datatype pair =
        rank == 1 && wrong ? pair_of(MPI_DOUBLE, MPI_INT) : pair_of(MPI_INT, MPI_DOUBLE);
    MPI_Datatype spread = strided(2, 1, 2, pair);
    if (rank == 0) MPI_Send(out, 1, wrong ? pair : spread, 1, 0, WORLD);  // site: derived
    if (rank == 1) MPI_Recv(in, 3, pair, 0, 0, WORLD, MPI_STATUS_IGNORE); // site: derived
    // A message may also end inside an element.
    if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(in, 1, spread, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&spread);
    MPI_Type_free(&pair);
}

static void untyped(int wrong) {
    MPI_Datatype type = wrong ? MPI_BYTE : MPI_PACKED;
    if (rank == 0) MPI_Send(out, 1, MPI_DOUBLE, 1, 0, WORLD);             // site: untyped
    if (rank == 1) MPI_Recv(in, 8, type, 0, 0, WORLD, MPI_STATUS_IGNORE); // site: untyped
    if (rank == 1) MPI_Send(in, 8, type, 0, 0, WORLD);
    if (rank == 0) MPI_Recv(in, 1, MPI_DOUBLE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Send(out, 8, MPI_UNSIGNED_CHAR, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(in, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

// Receives get messages in the order of posting, whichever is completed first.
static void wildcards(int wrong) {
    MPI_Request first;
    MPI_Request second;
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 5, WORLD);
        MPI_Send(out, 1, wrong ? MPI_INT : MPI_FLOAT, 1, 5, WORLD); // site: wildcards
        return;
    }
    MPI_Irecv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first);
    MPI_Irecv(&in[1], 1, MPI_FLOAT, 0, 5, WORLD, &second); // site: wildcards
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
}

static void persistent(int wrong) {
    MPI_Request request;
    if (rank == 1) MPI_Recv_init(in, 1, MPI_INT, 0, 0, WORLD, &request); // site: persistent
    for (int round = 0; round < 3; round++) {
        MPI_Datatype type = wrong && round == 2 ? MPI_UNSIGNED : MPI_INT;
        if (rank == 0) MPI_Ssend(out, 1, type, 1, 0, WORLD); // site: persistent
        if (rank == 1) MPI_Start(&request);
        for (int done = rank == 0, index; !done;)
            MPI_Testany(1, &request, &index, &done, MPI_STATUS_IGNORE);
    }
    if (rank == 1) MPI_Request_free(&request);
}

static void matched_probe(int wrong) {
    MPI_Message message;
    if (rank == 0) {
        MPI_Request request;
        MPI_Isend(out, 1, MPI_FLOAT, 1, 0, WORLD, &request); // site: matched_probe
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Datatype type = wrong ? MPI_INT : MPI_FLOAT;
    MPI_Mprobe(MPI_ANY_SOURCE, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, type, &message, MPI_STATUS_IGNORE); // site: matched_probe
}

static void inter(int wrong) {
    MPI_Comm both = intercommunicator();
    MPI_Datatype type = wrong && rank == 0 ? MPI_INT64_T : MPI_DOUBLE;
    MPI_Status got;
    MPI_Sendrecv(out, 1, type, 0, 0, in, 1, MPI_DOUBLE, 0, 0, both, &got); // site: inter
    MPI_Comm_free(&both);
}

// Probes, wildcards, statuses and cancellation show nothing of what the mode sends.
static void invisible(int wrong) {
    int flag = 1;
    int count = 0;
    MPI_Request request;
    MPI_Status status;
    (void)wrong;
    MPI_Irecv(in, 1, MPI_FLOAT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
    MPI_Barrier(WORLD);

    MPI_Isend(out, 3, MPI_INT, 1 - rank, 9, WORLD, &request);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(count == 3 && status.MPI_TAG == 9 && status.MPI_SOURCE == 1 - rank);
    MPI_Recv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, &status);
    CHECK(!flag);
}

// A wait for a cancelled send needs no receive, whether or not the engine can cancel it.
static void cancelled_send(int wrong) {
    int cancelled = 0;
    MPI_Comm comm;
    (void)wrong;
    MPI_Comm_dup(WORLD, &comm);
    if (rank == 0) {
        MPI_Request request;
        MPI_Status status;
        MPI_Isend(out, 1, MPI_FLOAT, 1, 0, comm, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(request == MPI_REQUEST_NULL);
    }
    MPI_Bcast(&cancelled, 1, MPI_INT, 0, comm);
    if (rank == 1 && !cancelled) MPI_Recv(in, 1, MPI_FLOAT, 0, 0, comm, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 0, comm);
    if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {
        SCENARIO(basic),     SCENARIO(derived),    SCENARIO(untyped),
        SCENARIO(wildcards), SCENARIO(persistent), SCENARIO(matched_probe),
        SCENARIO(inter),     SCENARIO(invisible),  SCENARIO(cancelled_send)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
