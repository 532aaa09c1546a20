/* A library that runs a callback of the program as the process exits. */
#include "libraries.h"

#include <stdlib.h>

static void (*for_destructor)(void);
static void (*for_exit_handler)(void);

void call_from_library_destructor(void (*function)(void)) {
    for_destructor = function;
}

void call_from_library_exit_handler(void (*function)(void)) {
    for_exit_handler = function;
}

static void handle_exit(void) {
    if (for_exit_handler) for_exit_handler();
}

/* This registers the handler before main, and before a preloaded library's constructor runs. */
__attribute__((constructor)) static void load(void) {
    atexit(handle_exit);
}

__attribute__((destructor)) static void unload(void) {
    if (for_destructor) for_destructor();
}
