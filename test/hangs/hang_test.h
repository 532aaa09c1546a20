/* What the tests of the watch share. */
#ifndef EXEUNT_HANG_TEST_H
#define EXEUNT_HANG_TEST_H

#include "mpi_test.h"

#include <glob.h>
#include <unistd.h>

/* Many times the EXEUNT_WATCH_DELAY that the tests set. */
static inline void outlast_the_watch(void) {
    usleep(600 * 1000);
}

/* For EXEUNT_STALL=2. */
static inline void outlast_a_stall(void) {
    sleep(3);
}

/* The threads of this process whose names begin with `prefix`. */
static inline int threads_named(const char *prefix) {
    glob_t found;
    int count = 0;
    CHECK(glob("/proc/self/task/*/comm", 0, NULL, &found) == 0);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        char name[32] = "";
        FILE *file = fopen(found.gl_pathv[index], "r");
        if (file == NULL) continue;
        count += fgets(name, sizeof name, file) && strncmp(name, prefix, strlen(prefix)) == 0;
        CHECK(fclose(file) == 0);
    }
    globfree(&found);
    return count;
}

/* Until the job is ended, without taking a core. */
static inline void compute_for_ever(void) {
    for (;;) pause();
}

static inline void receive_from(int rank) {
    int value = 0;
    MPI_Recv(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static inline void send_to(int rank) {
    const int value = 0;
    MPI_Send(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
}

static inline MPI_Win new_window(void) {
    int *base = NULL;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    return window;
}

#endif
