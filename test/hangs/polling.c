// Rank 0 polls for what rank 1 will never do. That is a stall, with the lines of the loop.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.05 EXEUNT_STALL=0.3 EXEUNT_ON_STALL=abort
// status: 86
// stderr: stall
// stderr: polling with
// stderr: may give up
// not-stderr: suspect
//
// run: test
// nodes: 1 2
// stderr: called from test_until_done, main at
// stderr: with tag 0, not 5
// run: all_poll
// nodes: 1 2
// run: mixed_with_naps
// stderr: also polling with MPI_Iprobe
// run: beside_complete_requests
// run: testall
// run: testany
// run: testsome
// run: get_status
// run: improbe
// run: win_test
// run: parrived
// needs: mpi4
#include "hang_test.h"

static int value;

static void test_until_done(MPI_Request *request) {
    for (int done = 0; !done;) MPI_Test(request, &done, MPI_STATUS_IGNORE); // site: test all_poll
}

static void poll_with_naps(MPI_Request *request) {
    for (int done = 0, stop = 0; !done && !stop && MPI_Wtime() >= 0; usleep(5000)) {
        MPI_Iprobe(1, 9, MPI_COMM_WORLD, &stop, MPI_STATUS_IGNORE); // site: mixed_with_naps
        CHECK(world_rank() == 0);
        MPI_Test(request, &done, MPI_STATUS_IGNORE); // site: mixed_with_naps
    }
}

// Tests of null and inactive requests succeed each time, and are no progress.
static void test_each(MPI_Request pending) {
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, pending};
    MPI_Recv_init(&value, 1, MPI_INT, 1, 6, MPI_COMM_WORLD, &requests[1]);
    for (int next = 0, done = 0;; next = (next + 1) % 3)
        MPI_Test(&requests[next], &done, MPI_STATUS_IGNORE); // site: beside_complete_requests
}

static void poll_window(MPI_Win window) {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group other = MPI_GROUP_NULL;
    MPI_Win_get_group(window, &all);
    MPI_Group_incl(all, 1, (int[]){1}, &other);
    MPI_Win_post(other, 0, window);
    for (int done = 0; !done;) MPI_Win_test(window, &done); // site: win_test
}

static void poll_partition(void) {
#if MPI_VERSION >= 4
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Precv_init(&value, 1, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    for (int done = 0; !done;) MPI_Parrived(request, 0, &done); // site: parrived
#endif
}

static void poll_somehow(char **argv, MPI_Request *request) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int done = 0;
    int index = 0;
    if (is_run(argv, "mixed_with_naps")) poll_with_naps(request);
    if (is_run(argv, "beside_complete_requests")) test_each(*request);
    if (is_run(argv, "parrived")) poll_partition();
    if (is_run(argv, "testall"))
        while (!done) MPI_Testall(1, request, &done, &status); // site: testall
    if (is_run(argv, "testany"))
        while (!done) MPI_Testany(1, request, &index, &done, &status); // site: testany
    if (is_run(argv, "testsome"))
        while (!done) MPI_Testsome(1, request, &done, &index, &status); // site: testsome
    if (is_run(argv, "get_status"))
        while (!done) MPI_Request_get_status(*request, &done, &status); // site: get_status
    if (is_run(argv, "improbe"))
        while (!done) MPI_Improbe(1, 8, MPI_COMM_WORLD, &done, &message, &status); // site: improbe
}

int main(int argc, char **argv) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Init(&argc, &argv);
    const int peer = 1 - world_rank();
    MPI_Win window = is_run(argv, "win_test") ? new_window() : MPI_WIN_NULL;
    if (peer == 0 && !is_run(argv, "all_poll")) {
        send_to(0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (window != MPI_WIN_NULL) poll_window(window);
    MPI_Irecv(&value, 1, MPI_INT, peer, 5, MPI_COMM_WORLD, &request); // site: test testall
    poll_somehow(argv, &request);
    test_until_done(&request);
    return 1;
}
