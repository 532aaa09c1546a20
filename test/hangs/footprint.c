// On one node the watch has no channel. Its shared memory is private to the user and has no name,
// so nothing of it can outlast the ranks, even if they are killed.
//
// ranks: 2
#include "hang_test.h"

#include <glob.h>
#include <sys/stat.h>

static int own_files(void) {
    glob_t found;
    int count = 0;
    CHECK(glob("/proc/self/fd/*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char target[256] = "";
        struct stat file;
        if (readlink(found.gl_pathv[i], target, sizeof target - 1) < 0) continue;
        if (!strstr(target, "exeunt-board")) continue;
        CHECK(stat(found.gl_pathv[i], &file) == 0);
        CHECK(file.st_nlink == 0 && (file.st_mode & 0777) == 0600);
        CHECK(file.st_blocks * 512 < 1 << 20);
        count++;
    }
    globfree(&found);
    return count;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    while (threads_named("exeunt-rank") == 0) usleep(1000);
    CHECK(threads_named("exeunt-channel") == 0);
    CHECK(own_files() == 1);
    MPI_Finalize();
    CHECK(own_files() == 0);
    return passed();
}
