// The members of a collective compare their arguments and type signatures at the call.
//
// ranks: 2
// env: EXEUNT_CHECK=on
// run: legal
// ranks: 3
// run: root
// status: 88
// stderr: ranks disagree on the root of MPI_Reduce on MPI_COMM_WORLD
// run: operation
// status: 88
// stderr: passes MPI_MAX
// stderr: passes MPI_SUM
// run: count
// status: 88
// stderr: ranks disagree on the count of MPI_Bcast
// run: other_call
// status: 88
// stderr: which collective comes next
// run: signature
// status: 88
// stderr: ranks disagree on the type signature of MPI_Iallreduce
// run: own_sides
// status: 88
// stderr: the send and receive sides of MPI_Allgather
// run: v_form
// status: 88
// stderr: rank 1 sends 1 MPI_INT to rank 0
// stderr: rank 0 expects 2 MPI_INT from rank 1
// run: w_form
// status: 88
// stderr: the type signature of MPI_Alltoallw
// run: neighbors
// status: 88
// stderr: the type signature of MPI_Neighbor_alltoall
// run: between_groups
// status: 88
// stderr: the type signature of MPI_Gather
#include "scenarios.h"

static double out[16];
static double in[16];

static void root(int wrong) {
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, wrong ? rank : 1, WORLD); // site: root
}

static void operation(int wrong) {
    if (rank == 0)
        MPI_Scan(out, in, 1, MPI_INT, wrong ? MPI_MAX : MPI_SUM, WORLD); // site: operation
    if (rank != 0) MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);        // site: operation
}

// Unlike a receive, a collective may not be given more room than it needs.
static void count(int wrong) {
    MPI_Datatype column = strided(2, 1, 4, MPI_INT);
    if (rank == 0) MPI_Bcast(out, wrong ? 2 : 1, wrong ? MPI_INT : column, 0, WORLD); // site: count
    if (rank != 0) MPI_Bcast(in, wrong ? 3 : 2, MPI_INT, 0, WORLD);                   // site: count
    MPI_Type_free(&column);
}

static void other_call(int wrong) {
    if (rank == 0 && wrong) MPI_Barrier(WORLD);         // site: other_call
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD); // site: other_call
}

static void signature(int wrong) {
    MPI_Request request;
    MPI_Datatype type = wrong && rank == 1 ? MPI_FLOAT : MPI_INT;
    MPI_Iallreduce(out, in, 1, type, MPI_SUM, WORLD, &request); // site: signature
    if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void own_sides(int wrong) {
    MPI_Allgather(out, 1, wrong ? MPI_FLOAT : MPI_INT, in, 1, MPI_INT, WORLD); // site: own_sides
    MPI_Allgather(MPI_IN_PLACE, -1, MPI_FLOAT, in, 1, MPI_INT, WORLD);
}

// What counts only at the root is nonsense elsewhere.
static void v_form(int wrong) {
    const int counts[] = {0, 2, 3};
    const int at[] = {0, 0, 2};
    const int own = counts[rank] - wrong;
    if (rank == 0)
        MPI_Gatherv(out, 0, MPI_FLOAT, in, counts, at, MPI_INT, 0, WORLD); // site: v_form
    else
        MPI_Gatherv(out, own, MPI_INT, out, NULL, NULL, MPI_FLOAT, 0, WORLD); // site: v_form
}

static void w_form(int wrong) {
    const int ones[] = {1, 1, 1};
    const int starts[] = {0, 8, 16};
    MPI_Datatype sent[] = {MPI_INT, MPI_FLOAT, MPI_DOUBLE};
    MPI_Datatype got[] = {sent[rank], sent[rank], sent[rank]};
    if (wrong && rank == 0) got[1] = MPI_FLOAT;
    MPI_Alltoallw(out, ones, starts, sent, in, ones, starts, got, WORLD); // site: w_form
}

static void neighbors(int wrong) {
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){world_size()}, (int[]){1}, 0, &ring);
    MPI_Datatype type = wrong && rank == 1 ? MPI_FLOAT : MPI_INT;
    MPI_Neighbor_alltoall(out, 1, type, in, 1, MPI_INT, ring); // site: neighbors
    MPI_Comm_free(&ring);
}

static void between_groups(int wrong) {
    MPI_Comm both = intercommunicator();
    MPI_Datatype type = wrong ? MPI_FLOAT : MPI_INT;
    if (rank == 0)
        MPI_Gather(NULL, 0, MPI_CHAR, in, 2, MPI_INT, MPI_ROOT, both);   // site: between_groups
    if (rank != 0) MPI_Gather(out, 2, type, NULL, 0, MPI_CHAR, 0, both); // site: between_groups
    // The groups may send each other different things.
    type = rank == 0 ? MPI_INT : MPI_DOUBLE;
    MPI_Allgather(out, 1, type, in, 1, rank == 0 ? MPI_DOUBLE : MPI_INT, both);
    MPI_Bcast(in, 1, MPI_INT, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, both);
    MPI_Comm_free(&both);
}

// The engine refuses the call at once, and the program goes on.
static void refused_alone(int wrong) {
    (void)wrong;
    return_errors();
    if (rank == 1) CHECK_CLASS(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD), MPI_ERR_OP);
    if (rank == 0) CHECK_CLASS(MPI_Bcast(in, -1, MPI_INT, 0, WORLD), MPI_ERR_COUNT);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {
        SCENARIO(root),      SCENARIO(operation),      SCENARIO(count),        SCENARIO(other_call),
        SCENARIO(signature), SCENARIO(own_sides),      SCENARIO(v_form),       SCENARIO(w_form),
        SCENARIO(neighbors), SCENARIO(between_groups), SCENARIO(refused_alone)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
