// A library that knows nothing of MPI, and runs a function of the program's as the process ends.
#include <stdlib.h>

static void (*in_destructor)(void);
static void (*in_exit_handler)(void);

void call_from_destructor(void (*function)(void)) {
    in_destructor = function;
}

void call_from_exit_handler(void (*function)(void)) {
    in_exit_handler = function;
}

static void handle_exit(int status, void *unused) {
    if (in_exit_handler != NULL) in_exit_handler();
}

__attribute__((constructor)) static void load(void) {
    on_exit(handle_exit, NULL);
}

__attribute__((destructor)) static void unload(void) {
    if (in_destructor != NULL) in_destructor();
}
