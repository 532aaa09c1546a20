/* Preloaded into Open MPI's daemon on the second node. If the two nodes had one name, that node's
 * ranks would take the first node's for their neighbours, and hang in MPI_Comm_split_type. */
#include <stdio.h>
#include <unistd.h>

int gethostname(char *name, size_t length) {
    snprintf(name, length, "second-node");
    return 0;
}
