// Open MPI's UCX layer gives one shared handle for all sends that complete at once. Many of them
// outstanding must cost no more each than a few do.
//
// ranks: 1
// needs: openmpi4 !sanitizer
// env: OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any
#include "harmless_test.h"

enum { sends = 32768, few = 16 };

// Processor time, which other work on the machine does not add to.
static double cost_in_groups_of(int group) {
    static MPI_Request requests[sends];
    const int value = 0;
    const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (int sent = 0; sent < sends; sent += group) {
        for (int index = 0; index < group; index++)
            MPI_Isend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[index]);
        CHECK(requests[0] == requests[group - 1]);
        CHECK_OK(MPI_Waitall(group, requests, MPI_STATUSES_IGNORE));
    }
    const double cost = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
    for (int count = 0; count < sends; count++) receive_from(0);
    return cost;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const double in_small_groups = cost_in_groups_of(few);
    const double all_at_once = cost_in_groups_of(sends);
    printf("%.3f s in small groups, %.3f s all at once\n", in_small_groups, all_at_once);
    CHECK(all_at_once < 10 * in_small_groups + 0.05);
    MPI_Finalize();
    return passed();
}
