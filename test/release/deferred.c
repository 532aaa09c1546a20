// EXEUNT_ON_DEADLOCK=defer puts off a free that would deadlock, if no peer can reach the memory.
//
// ranks: 2
// sources: yielding.c
// flags: -rdynamic
// env: EXEUNT_ON_DEADLOCK=defer EXEUNT_WATCH_DELAY=0.05 EXEUNT_REPORT_DIR=.
//
// run: in-step
// run: lone
// nodes: 1 2
// stderr: put off
// run: opposite-order
// nodes: 1 2
// stderr: put off
// run: against-finalize
// nodes: 1 2
// stderr: put off
// run: loop
// nodes: 1 2
// env: EXEUNT_WATCH_DELAY=1
// timeout: 190
// stderr: put off
// run: refused
// nodes: 1 2
// status: 86
// stderr: deadlock
// stderr: could not be put off
// run: second-deadlock
// status: 86
// stderr: earlier, MPI_Win_free
// run: late-access-returns
// nodes: 1 2
// stderr: put off
// run: late-put-aborts
// status: failure
// stderr: MPI_Put
// stderr: rank 0 called MPI_Win_free at deferred.c
#include "mpi_test.h"

#include <glob.h>

static int rank;
static int deletions;

typedef struct {
    MPI_Win handle;
    int *cell;
} Window;

static int count_deletion(MPI_Win window, int key, void *value, void *extra) {
    deletions++;
    return MPI_SUCCESS;
}

// Each rank has put `value` into the other's cell.
static Window used_window(int value) {
    Window window = {MPI_WIN_NULL, calloc(16, sizeof(int))};
    MPI_Win_create(window.cell, 16 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                   &window.handle);
    int key;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
    MPI_Win_set_attr(window.handle, key, NULL);
    MPI_Win_free_keyval(&key);

    const int mine = value + rank;
    MPI_Win_fence(0, window.handle);
    MPI_Put(&mine, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window.handle);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window.handle);
    CHECK(*window.cell == value + 1 - rank);
    return window;
}

static void destroy(Window *window) {
    const int before = deletions;
    CHECK_OK(MPI_Win_free(&window->handle)); // site: lone opposite-order loop refused
    CHECK(window->handle == MPI_WIN_NULL && deletions == before + 1);
    free(window->cell);
}

static void destroy_elsewhere(Window *window) {
    CHECK_OK(MPI_Win_free(&window->handle)); // site: loop against-finalize
    free(window->cell);
}

static void add_up(int value) {
    int sum = 0;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == 2 * value);
}

static void free_around_a_collective(int value, void (*free_it)(Window *)) {
    Window window = used_window(value);
    if (rank == 0) free_it(&window);
    add_up(value);
    if (rank == 1) free_it(&window);
}

static size_t saved_reports(void) {
    glob_t found;
    if (glob("*.json", 0, NULL, &found) != 0) return 0;
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

// If each round cost the watch's delay, this would outlast the test's time limit.
static void loop(void) {
    enum { rounds = 200 };
    free_around_a_collective(0, destroy);
    const double start = MPI_Wtime();
    for (int round = 1; round <= rounds; round++) free_around_a_collective(round, destroy);
    if (rank == 0) printf("%.2f ms a round\n", (MPI_Wtime() - start) * 1000 / rounds);
    CHECK(saved_reports() == 1);
    add_up(0);
    for (int round = 0; round < 3; round++) free_around_a_collective(round, destroy_elsewhere);
    CHECK(saved_reports() == 2);
}

static void check_refused_access(MPI_Win window) {
    int value = 7;
    int old = 0;
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    CHECK_OK(MPI_Win_lock_all(0, window));
    CHECK_CLASS(MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window), MPI_ERR_WIN);
    CHECK_CLASS(MPI_Get(&old, 1, MPI_INT, 0, 0, 1, MPI_INT, window), MPI_ERR_WIN);
    CHECK_CLASS(MPI_Accumulate(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window), MPI_ERR_WIN);
    CHECK_CLASS(MPI_Fetch_and_op(&value, &old, MPI_INT, 0, 0, MPI_SUM, window), MPI_ERR_WIN);
    CHECK_CLASS(MPI_Compare_and_swap(&value, &rank, &old, MPI_INT, 0, 0, window), MPI_ERR_WIN);
    CHECK_OK(MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window)); // this rank is still there
    CHECK_OK(MPI_Win_unlock_all(window));
    CHECK_CLASS(MPI_Win_fence(0, window), MPI_ERR_WIN);
}

// Rank 0's buffer is gone, so AddressSanitizer would see an access that got through.
static void access_late(int returns) {
    Window window = used_window(1);
    if (rank == 0) destroy(&window);
    add_up(1);
    if (rank == 1 && returns) {
        check_refused_access(window.handle);
        CHECK(*window.cell == 7);
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
        MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window.handle); // site: late-put-aborts
        CHECK(!"the put returned");
    }
    add_up(2);
    if (rank == 1) destroy(&window);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    rank = world_rank();
    Window first = used_window(10);
    Window second = used_window(20);

    if (is_run(argv, "lone")) free_around_a_collective(1, destroy);
    if (is_run(argv, "loop")) loop();
    if (is_run(argv, "late-access-returns")) access_late(1);
    if (is_run(argv, "late-put-aborts")) access_late(0);
    if (is_run(argv, "refused")) {
        if (rank == 1) MPI_Win_lock_all(0, first.handle);
        add_up(1);
        if (rank == 0) destroy(&first);
        add_up(2);
        CHECK(!"the free returned");
    }
    if (is_run(argv, "second-deadlock")) {
        free_around_a_collective(1, destroy);
        int value;
        MPI_Status status;
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &status); // site: second-deadlock
    }

    const int swapped = is_run(argv, "opposite-order") && rank == 1;
    const int leaves_one = is_run(argv, "against-finalize") && rank == 1;
    destroy(swapped ? &second : &first);
    if (is_run(argv, "opposite-order"))
        destroy(swapped ? &first : &second);
    else if (!leaves_one)
        destroy_elsewhere(&second);

    const int before = deletions;
    CHECK_OK(MPI_Finalize());
    CHECK(deletions == before + leaves_one);
    if (leaves_one) free(second.cell);
    return passed();
}
