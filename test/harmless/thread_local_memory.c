// Each new thread gets a copy of the program's thread-local data. Exeunt's must not keep theirs.
//
// ranks: 2
// nodes: 1 2
// needs: !sanitizer
#include "harmless_test.h"

enum { copy_kb = 96 << 10 };

static _Thread_local volatile char scratch[copy_kb << 10];

static long peak_kb(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

// The main one, the engine's and UCX's.
static long count_other_threads(void) {
    return threads_named("") - threads_named("exeunt-");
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
