#include "util/assert.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace exeunt {

void fail_assertion(const char *condition, const char *file, int line) {
    // Not through the stderr stream, whose lock a thread of the program may hold.
    dprintf(STDERR_FILENO, "exeunt: internal error: assertion `%s` failed at %s:%d\n", condition,
            file, line);
    std::abort();
}

} // namespace exeunt
