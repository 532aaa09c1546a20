/* A step that communicates from a plugin's constructor. */
#include "libraries/libraries.h"
#include "program.h"

#include <dlfcn.h>

static Step *current_step;
static Team *current_team;

void on_plugin_load(void) {
    if (draw(current_step, current_team->size) == current_team->rank) long_nap(current_step);
    MPI_Barrier(current_team->comm);
}

void step_in_plugin(Step *step, Team *team) {
    /* The engine may load modules for a first message, and another thread of it would then block
     * on the loader's lock. So the same barrier runs once outside the constructor. */
    MPI_Barrier(team->comm);
    current_step = step;
    current_team = team;
    void *plugin = dlopen("libplugin.so", RTLD_NOW);
    CHECK(plugin != NULL);
    dlclose(plugin);
}
