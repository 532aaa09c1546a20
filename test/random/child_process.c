/* A step in which a rank waits for a child process, which inherits its environment. */
#include "program.h"

#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static int run_tool_beside_program(const char *name) {
    char folder[PATH_MAX] = "";
    char path[2 * PATH_MAX];
    CHECK(readlink("/proc/self/exe", folder, sizeof folder - 1) > 0);
    *strrchr(folder, '/') = '\0';
    snprintf(path, sizeof path, "%s/%s", folder, name);
    char *arguments[] = {path, NULL};
    pid_t child = 0;
    int status = -1;
    CHECK(posix_spawn(&child, path, NULL, NULL, arguments, environ) == 0);
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

void serial_child(Step *step, Team *team) {
    if (draw(step, team->size) == team->rank)
        observe("status of a serial tool", run_tool_beside_program("serial_tool"));
    MPI_Barrier(team->comm);
}
