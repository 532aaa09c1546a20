/* A plugin whose constructor calls back into the program, while dlopen holds the loader's lock. */
#include "libraries.h"

__attribute__((constructor)) static void load(void) {
    on_plugin_load();
}
