/* Preloaded into the launcher. Hydra gives each rank a session, which Linux's autogroup feature
 * schedules apart from all others, so a waiting rank would yield to no other rank. A process group
 * serves the launcher as well. */
#include <unistd.h>

pid_t setsid(void) {
    return setpgid(0, 0) == 0 ? getpid() : -1;
}
