// One-sided calls keep to their target's window, to an epoch, and leave their buffers alone.
//
// ranks: 2
// env: EXEUNT_CHECK=on
// run: legal
// run: range
// status: 88
// stderr: reaches outside the window at rank 1
// stderr: it touches bytes 8 to 19
// stderr: the window there has 16 bytes
// run: no_epoch
// status: 88
// stderr: outside an access epoch
// run: other_target
// status: 88
// stderr: outside an access epoch
// run: freed_after_fence
// status: 88
// stderr: while an operation on it is pending
// run: freed_under_lock
// status: 88
// stderr: while an operation on it is pending
// run: origin_changed
// status: 88
// stderr: the origin buffer of MPI_Accumulate
// run: two_gets
// status: 88
// stderr: overlaps that of a pending access
// run: put_of_pending_get
// status: 88
// stderr: the origin buffer of MPI_Put
// run: get_into_pending_put
// status: 88
// stderr: the origin buffer of MPI_Get
// run: sides_differ
// status: 88
// stderr: it moves 2 MPI_INT into 2 MPI_FLOAT
#include "scenarios.h"

static int data[4];

// Rank 0 has eight ints, and rank 1 four.
static MPI_Win make_window(void) {
    int *base = NULL;
    MPI_Win window;
    MPI_Win_allocate(32 >> rank, sizeof(int), MPI_INFO_NULL, WORLD, &base, &window);
    return window;
}

static void range(int wrong) {
    MPI_Win window = make_window();
    MPI_Datatype ends = strided(2, 1, 2, MPI_INT);
    MPI_Win_fence(0, window);
    if (rank == 0) MPI_Put(data, 2, MPI_INT, 1, 1 + wrong, 1, ends, window); // site: range
    if (rank == 1) MPI_Put(data, 4, MPI_INT, 0, 4, 4, MPI_INT, window);
    MPI_Put(data, 0, MPI_INT, 0, 8, 0, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Type_free(&ends);
    MPI_Win_free(&window);
}

static void no_epoch(int wrong) {
    MPI_Win window = make_window();
    MPI_Win_fence(wrong ? MPI_MODE_NOSUCCEED : 0, window);
    MPI_Get(data, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); // site: no_epoch
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_free(&window);
}

static void other_target(int wrong) {
    MPI_Win window = make_window();
    MPI_Group all;
    MPI_Group other;
    MPI_Win_get_group(window, &all);
    MPI_Group_excl(all, 1, &rank, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Put(data, 1, MPI_INT, wrong ? rank : 1 - rank, 0, 1, MPI_INT, window); // site: other_target
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Group_free(&other);
    MPI_Group_free(&all);
    MPI_Win_free(&window);
}

static void freed_after_fence(int wrong) {
    MPI_Win window = make_window();
    MPI_Win_fence(0, window);
    MPI_Put(data, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); // site: freed_after_fence
    if (!wrong) MPI_Win_fence(0, window);
    MPI_Win_free(&window); // site: freed_after_fence
}

// A fence that no operation follows opens no epoch.
static void freed_under_lock(int wrong) {
    MPI_Win window = make_window();
    MPI_Win_fence(0, window);
    MPI_Win_lock_all(0, window);
    MPI_Put(data, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); // site: freed_under_lock
    if (!wrong) MPI_Win_unlock_all(window);
    MPI_Win_free(&window); // site: freed_under_lock
}

static void origin_changed(int wrong) {
    MPI_Win window = make_window();
    MPI_Request request;
    MPI_Win_lock_all(0, window);
    MPI_Rput(data, 1, MPI_INT, 1 - rank, 1, 1, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    data[0]++;
    MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window); // site: origin_changed
    MPI_Win_flush_local(wrong ? 1 : 0, window);
    data[0]++;
    MPI_Win_unlock_all(window); // site: origin_changed
    MPI_Win_free(&window);
}

static void two_gets(int wrong) {
    MPI_Win window = make_window();
    MPI_Win_fence(0, window);
    MPI_Get(data, 2, MPI_INT, 1 - rank, 0, 2, MPI_INT, window);             // site: two_gets
    MPI_Get(data + 2 - wrong, 2, MPI_INT, 1 - rank, 2, 2, MPI_INT, window); // site: two_gets
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void put_of_pending_get(int wrong) {
    MPI_Win window = make_window();
    MPI_Request request;
    MPI_Win_lock_all(0, window);
    MPI_Rget(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request); // site: put_of_pending_get
    if (!wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Put(data, 1, MPI_INT, 1, rank, 1, MPI_INT, window); // site: put_of_pending_get
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

// An engine may give one request to all operations that it completes at once.
static void get_into_pending_put(int wrong) {
    MPI_Win window = make_window();
    MPI_Request puts[2];
    MPI_Win_lock_all(0, window);
    MPI_Rput(data, 1, MPI_INT, rank, 0, 1, MPI_INT, window, puts); // site: get_into_pending_put
    MPI_Rput(data + 1, 1, MPI_INT, rank, 1, 1, MPI_INT, window, puts + 1);
    for (int done = wrong; !done;) MPI_Test(puts, &done, MPI_STATUS_IGNORE);
    MPI_Get(data, 1, MPI_INT, rank, 2, 1, MPI_INT, window); // site: get_into_pending_put
    MPI_Win_unlock_all(window);
    for (int index = 0; index < 2; index++) MPI_Wait(puts + index, MPI_STATUS_IGNORE);
    MPI_Win_free(&window);
}

static void sides_differ(int wrong) {
    MPI_Win window = make_window();
    MPI_Win_fence(0, window);
    MPI_Datatype remote = wrong ? MPI_FLOAT : MPI_INT;
    MPI_Put(data, 2, MPI_INT, 1 - rank, 0, 2, remote, window); // site: sides_differ
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv) {
    static const Scenario all[] = {SCENARIO(range),
                                   SCENARIO(no_epoch),
                                   SCENARIO(other_target),
                                   SCENARIO(freed_after_fence),
                                   SCENARIO(freed_under_lock),
                                   SCENARIO(origin_changed),
                                   SCENARIO(two_gets),
                                   SCENARIO(put_of_pending_get),
                                   SCENARIO(get_into_pending_put),
                                   SCENARIO(sides_differ)};
    (void)argc;
    return RUN_SCENARIOS(argv, MPI_THREAD_SINGLE, all);
}
