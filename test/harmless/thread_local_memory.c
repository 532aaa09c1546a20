// Each new thread gets a copy of the program's thread-local data. Exeunt's must not keep theirs.
//
// ranks: 2
// nodes: 1 2
// needs: !sanitizer
#include "harmless_test.h"

#include <glob.h>

enum { copy_kb = 96 << 10 };

static _Thread_local volatile char scratch[copy_kb << 10];

static long peak_kb(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

// The main one, the engine's and UCX's.
static long count_other_threads(void) {
    glob_t names;
    long count = 0;
    CHECK(glob("/proc/self/task/*/comm", 0, NULL, &names) == 0);
    for (size_t index = 0; index < names.gl_pathc; index++) {
        char name[32] = "";
        FILE *file = fopen(names.gl_pathv[index], "r");
        if (file == NULL) continue;
        if (fgets(name, sizeof name, file) != NULL) count += strncmp(name, "exeunt-", 7) != 0;
        fclose(file);
    }
    globfree(&names);
    return count;
}

int main(int argc, char **argv) {
    restart_with_stack_limit(argv, 256 << 20);
    MPI_Init(&argc, &argv);
    scratch[0] = 1;
    // One more copy exists while a thread of ours starts.
    CHECK(peak_kb() < (count_other_threads() + 1) * copy_kb + copy_kb * 3 / 4);
    MPI_Finalize();
    return passed();
}
