/* One of two ranks, on the bare engine. It makes the calls that the first release of Exeunt adds to
 * MPI_Init and MPI_Finalize, with their sizes, and checks that a later release tells it to stay out
 * of what it could not follow. Its peer runs leaks_a_group.c. */
#include "../fault_test.h"

#include <limits.h>
#include <stdint.h>

static int minimum(MPI_Comm job, int value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, job);
    return value;
}

static void sum(MPI_Comm job, uint64_t *words, int count) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_UINT64_T, MPI_SUM, job, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void start_watch_on_one_node(MPI_Comm job, MPI_Comm node) {
    int invitation[6] = {0};
    MPI_Bcast(invitation, sizeof invitation, MPI_BYTE, 0, node);
    /* A rank that does not lead its node refuses the leader's shared memory. */
    const int first_to_fail = minimum(job, world_rank() == 0 ? INT_MAX : 1);
    CHECK(first_to_fail == 1);
    if (world_rank() == 1) fputs("exeunt: hangs will not be reported\n", stderr);
}

static void start_watch_on_two_nodes(MPI_Comm job, MPI_Comm node) {
    MPI_Comm leaders = MPI_COMM_NULL;
    int words[6] = {0};
    MPI_Comm_split(job, 0, 0, &leaders);
    MPI_Bcast(words, 2, MPI_INT, 0, node);
    MPI_Bcast(words, 16, MPI_BYTE, 0, job);
    MPI_Bcast(words, sizeof words, MPI_BYTE, 0, node);
    if (minimum(job, INT_MAX) == INT_MAX) {
        const int peer = 1 - world_rank();
        const char empty_introduction[2] = {0};
        const int own_size = sizeof empty_introduction;
        char theirs[4096];
        int size = 0;
        MPI_Sendrecv(&own_size, 1, MPI_INT, peer, 0, &size, 1, MPI_INT, peer, 0, leaders,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(empty_introduction, own_size, MPI_BYTE, peer, 0, theirs, sizeof theirs,
                     MPI_BYTE, peer, 0, leaders, MPI_STATUS_IGNORE);
        CHECK(minimum(job, INT_MAX) == peer);
    }
    MPI_Comm_free(&leaders);
}

static void start_watch(MPI_Comm job) {
    uint64_t greeting[5] = {0, 30000, 200, 0, getenv("EXEUNT_WATCH") == NULL};
    MPI_Bcast(greeting, sizeof greeting, MPI_BYTE, 0, job);
    if (greeting[4] == 0) return;
    MPI_Comm node = MPI_COMM_NULL;
    int local_ranks = 0;
    MPI_Comm_split_type(job, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &local_ranks);
    (local_ranks == 2 ? start_watch_on_one_node : start_watch_on_two_nodes)(job, node);
    MPI_Comm_free(&node);
}

static void finalize_barriers(MPI_Comm job) {
    uint64_t checksum_untrusted_releasers[3] = {12345, 0, 0};
    uint64_t nothing = 0;
    uint64_t offers_notices[2] = {0, 0};
    sum(job, checksum_untrusted_releasers, 3);
    CHECK(checksum_untrusted_releasers[1] != 0 && checksum_untrusted_releasers[2] == 0);
    sum(job, &nothing, 1);
    sum(job, offers_notices, 2);
    CHECK(offers_notices[0] == 0 && offers_notices[1] == 0);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Comm job = MPI_COMM_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Comm_create_group(MPI_COMM_WORLD, world, 0x4578, &job);
    MPI_Group_free(&world);
    start_watch(job);
    MPI_Barrier(MPI_COMM_WORLD);
    finalize_barriers(job);
    MPI_Comm_free(&job);
    MPI_Finalize();
    return passed();
}
