// Runs with one rank on each node, and checks that no module of UCX has been loaded.
#include "../harmless_test.h"

static int is_mapped(const char *name) {
    char line[4096];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps != NULL);
    while (!found && fgets(line, sizeof line, maps) != NULL) found = strstr(line, name) != NULL;
    fclose(maps);
    return found;
}

int main(int argc, char **argv) {
    MPI_Comm node = MPI_COMM_NULL;
    int on_node = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &on_node);
    MPI_Comm_free(&node);
    CHECK(on_node == 1);
    keep_each_other_waiting(MPI_COMM_WORLD);
    if (is_mapped("/libexeunt.so") && !is_mapped("/libuct.so")) puts("no channel");
    CHECK(!is_mapped("/libuct_") && !is_mapped("/libucm_") && !is_mapped("/libucs_"));
    MPI_Finalize();
    return passed();
}
