/* Keeps the death of a rank from the launcher, as srun does by default. */
#ifndef EXEUNT_HIDDEN_DEATH_H
#define EXEUNT_HIDDEN_DEATH_H

#include "hang_test.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Call it before MPI_Init. The rank is the child, and its parent stays if a signal ends it. */
static inline void hide_death(void) {
    const struct rlimit no_core = {0, 0};
    int status = 0;
    CHECK(setrlimit(RLIMIT_CORE, &no_core) == 0);
    if (fork() == 0) return;
    wait(&status);
    if (WIFSIGNALED(status)) compute_for_ever();
    _exit(WEXITSTATUS(status));
}

/* Longer than the watch takes to count a death and to prove a wait for that rank. */
static inline void outlast_a_death(void) {
    sleep(5);
}

#endif
