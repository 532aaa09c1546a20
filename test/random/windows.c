/* Steps of one-sided communication, in each mode of synchronization. */
#include "program.h"

/* Bare MPICH 4.0 misplaces a window whose size is not a multiple of 16 bytes. */
enum { counter = most_ranks, cell_count = counter + 4 };

void open_window(Step *step, Team *team) {
    const MPI_Aint bytes = cell_count * sizeof(int);
    /* Open MPI 4 has no MPI_Win_create for threads over shared memory or tcp. */
    const int allocated = draw(step, 2) || job.threads;
    if (team->window != MPI_WIN_NULL) return;
    team->allocated = allocated;
    if (allocated) {
        MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, team->comm, &team->cells,
                         &team->window);
    } else {
        team->cells = filled(cell_count, 0);
        MPI_Win_create(team->cells, bytes, sizeof(int), MPI_INFO_NULL, team->comm, &team->window);
    }
}

MPI_Group group_of_one(const Team *team, int rank) {
    MPI_Group all;
    MPI_Group one;
    MPI_Comm_group(team->comm, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    MPI_Group_free(&all);
    return one;
}

static void fences(Step *step, Team *team) {
    const int target = (team->rank + draw(step, team->size)) % team->size;
    const int own = value_of(step, team->rank);
    int got = -1;
    MPI_Win_fence(draw(step, 2) ? MPI_MODE_NOPRECEDE : 0, team->window);
    MPI_Put(&own, 1, MPI_INT, target, team->rank, 1, MPI_INT, team->window);
    maybe_nap(step);
    MPI_Win_fence(0, team->window);
    MPI_Get(&got, 1, MPI_INT, target, team->rank, 1, MPI_INT, team->window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, team->window);
    CHECK(got == own);
}

static void post_and_start(Step *step, Team *team) {
    const int from = (team->rank + team->size - 1) % team->size;
    const int to = (team->rank + 1) % team->size;
    MPI_Group origin = group_of_one(team, from);
    MPI_Group target = group_of_one(team, to);
    for (int round = 1 + draw(step, 2); round > 0; round--) {
        const int own = value_of(step, team->rank) + round;
        MPI_Win_post(origin, 0, team->window);
        MPI_Win_start(target, 0, team->window);
        MPI_Put(&own, 1, MPI_INT, to, team->rank, 1, MPI_INT, team->window);
        maybe_nap(step);
        MPI_Win_complete(team->window);
        if (draw_alone(step, 3) > 0)
            MPI_Win_wait(team->window);
        else
            for (int done = 0; !done;) MPI_Win_test(team->window, &done);
        CHECK(team->cells[from] == value_of(step, from) + round);
    }
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

static void add_under_exclusive_lock(Step *step, Team *team, int target) {
    int count = -1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, team->window);
    MPI_Get(&count, 1, MPI_INT, target, counter, 1, MPI_INT, team->window);
    MPI_Win_flush(target, team->window);
    maybe_nap(step);
    count++;
    MPI_Put(&count, 1, MPI_INT, target, counter, 1, MPI_INT, team->window);
    MPI_Win_unlock(target, team->window);
}

static void add_under_shared_lock(Step *step, Team *team, int target) {
    const int one = 1;
    int earlier = -1;
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, team->window);
    MPI_Fetch_and_op(&one, &earlier, MPI_INT, target, counter, MPI_SUM, team->window);
    maybe_nap(step);
    MPI_Win_unlock(target, team->window);
    CHECK(earlier >= 0 && earlier < team->size);
}

static void add_under_lock_all(Step *step, Team *team, int target) {
    const int one = 1;
    MPI_Request request;
    MPI_Win_lock_all(0, team->window);
    MPI_Raccumulate(&one, 1, MPI_INT, target, counter, 1, MPI_INT, MPI_SUM, team->window, &request);
    complete(step, 1, &request);
    maybe_nap(step);
    MPI_Win_flush_all(team->window);
    MPI_Win_unlock_all(team->window);
}

/* Every rank adds one to a counter, each under a lock of its own choice. */
static void locks(Step *step, Team *team) {
    static void (*const ways[])(Step *, Team *, int) = {add_under_exclusive_lock,
                                                        add_under_shared_lock, add_under_lock_all};
    const int target = draw(step, team->size);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, team->rank, 0, team->window);
    team->cells[counter] = 0;
    MPI_Win_unlock(team->rank, team->window);
    MPI_Barrier(team->comm);
    ways[draw_alone(step, COUNT_OF(ways))](step, team, target);
    MPI_Barrier(team->comm);
    MPI_Win_lock(MPI_LOCK_SHARED, team->rank, 0, team->window);
    CHECK(team->cells[counter] == (team->rank == target ? team->size : 0));
    MPI_Win_unlock(team->rank, team->window);
}

/* Returns whether the team has a window for this step. */
static int prepare_window(Step *step, Team *team) {
    /* MPICH 4.0 does not advance a nonblocking collective while it waits on a window. */
    finish_pending(step);
    if (team->size == 1 || !job.windows) return 0;
    open_window(step, team);
    return 1;
}

void window_step(Step *step, Team *team) {
    static void (*const kinds[])(Step *, Team *) = {fences, post_and_start, locks};
    if (!prepare_window(step, team)) return;
    kinds[draw(step, COUNT_OF(kinds))](step, team);
    MPI_Barrier(team->comm); /* a window may not be locked and exposed at once (MPI-4.1, 12.5.3) */
}

/* The holder of a lock is disturbed in MPI_Win_unlock, while the target sleeps. The target then
 * takes the lock, and keeps it until it has heard from the first holder. */
void slow_unlock(Step *step, Team *team) {
    if (!prepare_window(step, team)) return;
    const int holder = draw(step, team->size);
    const int target = (holder + 1 + draw(step, team->size - 1)) % team->size;
    const int own = value_of(step, team->rank);
    if (team->rank == holder) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, team->window);
        MPI_Put(&own, 1, MPI_INT, target, holder, 1, MPI_INT, team->window);
        MPI_Win_flush(target, team->window);
        send_token(step, team->comm, target);
        sleep_for(0.005); /* so that the target has left MPI, and cannot acknowledge */
        disturb_next_call_past_watch(step);
        MPI_Win_unlock(target, team->window);
        send_token(step, team->comm, target);
    } else if (team->rank == target) {
        receive_token(step, team->comm, holder);
        nap(step);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, team->window);
        receive_token(step, team->comm, holder);
        CHECK(team->cells[holder] == value_of(step, holder));
        MPI_Win_unlock(target, team->window);
    }
    MPI_Barrier(team->comm);
}

/* Each round trip needs the target's progress, unless the engine uses shared memory for it. */
void fetch_and_add_often(Team *team, int target) {
    enum { round_trips = 500 };
    const int one = 1;
    int first = 0;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, team->window);
    for (int round = 0, earlier; round < round_trips; round++) {
        MPI_Fetch_and_op(&one, &earlier, MPI_INT, target, counter, MPI_SUM, team->window);
        MPI_Win_flush(target, team->window);
        record_progress(round);
        if (round == 0) first = earlier;
        CHECK((unsigned)earlier - (unsigned)first == (unsigned)round);
    }
    MPI_Win_unlock(target, team->window);
}

/* One rank still works on a window while the others wait in MPI_Win_free. */
void locks_during_free(Step *step, Team *team) {
    Team copy = *team;
    copy.window = MPI_WIN_NULL;
    if (!prepare_window(step, &copy)) return;
    if (draw(step, copy.size) == copy.rank) {
        nap(step);
        fetch_and_add_often(&copy, after(&copy, 1));
    }
    MPI_Win_free(&copy.window);
    if (!copy.allocated) free(copy.cells);
}
