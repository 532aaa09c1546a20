// Noting a collective's sizes reads no array that the standard ignores on that rank, and none
// past its end. Each array here ends where a page without access begins.
//
// ranks: 3
#include "mpi_test.h"

#include <sys/mman.h>
#include <unistd.h>

static int out[8], in[8];

static int *ones(int count) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    int *all = (int *)(pages + page) - count;
    for (int index = 0; index < count; index++) all[index] = 1;
    return all;
}

static void between_groups(int rank, const int *starts) {
    MPI_Comm group = MPI_COMM_NULL, both = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == 0, 0, &both);
    const int *counts = ones(rank == 0 ? 2 : 1);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, counts, starts, MPI_INT, both);
    MPI_Gatherv(out, 1, MPI_INT, in, rank == 0 ? counts : ones(0), starts, MPI_INT,
                rank == 0 ? MPI_ROOT : 0, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&group);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    const int rank = world_rank();
    const int starts[3] = {0, 1, 2}, bytes[3] = {0, 4, 8};
    const int *unreadable = ones(0), *counts = ones(3);
    const int *at_root = rank == 0 ? counts : unreadable;
    const MPI_Datatype types[3] = {MPI_INT, MPI_INT, MPI_INT};

    out[0] = rank;
    MPI_Gatherv(out, 1, MPI_INT, in, at_root, starts, MPI_INT, 0, world);
    MPI_Scatterv(in, at_root, starts, MPI_INT, &out[1], 1, MPI_INT, 0, world);
    CHECK(out[1] == rank);
    in[rank] = rank;
    MPI_Allgatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, counts, starts, MPI_INT, world);
    MPI_Alltoallv(MPI_IN_PLACE, unreadable, unreadable, MPI_DATATYPE_NULL, in, counts, starts,
                  MPI_INT, world);
    CHECK(in[0] == rank && in[2] == rank);
    MPI_Alltoallw(MPI_IN_PLACE, unreadable, unreadable, (const MPI_Datatype *)unreadable, in,
                  counts, bytes, types, world);
    CHECK(in[0] == 0 && in[2] == 2);
    between_groups(rank, starts);
    MPI_Finalize();
    return passed();
}
