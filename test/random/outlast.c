/* A delay that lasts until the watch could have made a false proof. The watch trusts a wait only
 * after the waiting thread has used 20 ms of CPU time, which no fixed delay ensures under load. */
#include "program.h"

#include <time.h>
#include <unistd.h>

static const double enough_cpu_seconds = 0.06;
static const double longest_extension = 2;

static clockid_t peer_clocks[most_ranks]; /* all nodes are on one machine */
static int peer_count;

void find_peer_clocks(void) {
    const int own = getpid();
    int pids[most_ranks];
    MPI_Allgather(&own, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size(); rank++)
        if (pids[rank] != own)
            CHECK(clock_getcpuclockid(pids[rank], &peer_clocks[peer_count++]) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* A peer that has exited counts as 0. */
static double mean_cpu_seconds_of_peers(void) {
    double sum = 0;
    for (int peer = 0; peer < peer_count; peer++) {
        struct timespec used = {0, 0};
        clock_gettime(peer_clocks[peer], &used);
        sum += (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    }
    return sum / peer_count;
}

double outlast_watch(double least_seconds) {
    const double enough = mean_cpu_seconds_of_peers() + enough_cpu_seconds;
    sleep_for(least_seconds);
    const double start = seconds_now();
    while (mean_cpu_seconds_of_peers() < enough && seconds_now() < start + longest_extension)
        sleep_for(0.02);
    return seconds_now() - start;
}

/* Only some of these naps are extended, since the waiting ranks burn CPU time meanwhile. */
void nap_past_watch(Step *step) {
    if (job.planted || draw_alone(step, 2))
        long_nap(step);
    else
        record_extension(outlast_watch(draw_long_delay(step)));
}
