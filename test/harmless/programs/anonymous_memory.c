// At each stage, writes the kilobytes that are mapped from no file to ARGUMENT.STAGE.RANK.
#include "../harmless_test.h"

static long anonymous_kb(void) {
    char line[4096];
    long total = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps != NULL);
    while (fgets(line, sizeof line, maps) != NULL) {
        unsigned long start = 0;
        unsigned long end = 0;
        unsigned long inode = 0;
        CHECK(sscanf(line, "%lx-%lx %*s %*s %*s %lu", &start, &end, &inode) == 3);
        if (inode == 0) total += (long)((end - start) / 1024);
    }
    fclose(maps);
    return total;
}

static void record(const char *job, const char *stage, int rank) {
    char name[128];
    snprintf(name, sizeof name, "%s.%s.%d", job, stage, rank);
    FILE *file = fopen(name, "w");
    CHECK(file != NULL);
    fprintf(file, "%ld\n", anonymous_kb());
    CHECK(fclose(file) == 0);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    usleep(100 * 1000); // new threads have made their first allocations by then
    record(argv[1], "after_init", rank);
    keep_each_other_waiting(MPI_COMM_WORLD);
    record(argv[1], "after_waits", rank);
    MPI_Finalize();
    record(argv[1], "after_finalize", rank);
    return passed();
}
