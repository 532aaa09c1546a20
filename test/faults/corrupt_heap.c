// Ranks that the C library aborts inside `free` end the job. Bare Open MPI hangs there: its
// crash handler needs `malloc` for its first backtrace, and `free` still holds the lock.
//
// ranks: 2
// needs: !sanitizer
// status: failure
// stderr: double free or corruption
// timeout: 15
#include "mpi_test.h"

#include <stdlib.h>

// The thread's cache of small blocks needs no lock, and could serve the handler.
static void empty_thread_cache(void) {
    static void *volatile taken;
    for (size_t size = 8; size <= 1024; size += 16)
        for (int count = 0; count < 8; count++) taken = malloc(size);
    CHECK(taken != NULL);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    enum { size = 60000 }; // too large for the thread's cache, and too small for a mapping
    void *volatile blocks[3] = {malloc(size), malloc(size), malloc(size)};
    empty_thread_cache();
    free(blocks[1]);
    free(blocks[1]); // NOLINT(clang-analyzer-unix.Malloc)
    MPI_Finalize();
    return 0;
}
