// Registers its exit handler first, and only then loads a module that brings MPI with it.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *solver;

static void call(const char *name) {
    void (*function)(void) = dlsym(solver, name);
    function();
}

static void shut_down(void) {
    if (solver != NULL) call("finish");
}

int main(void) {
    if (atexit(shut_down) != 0) return 1;
    solver = dlopen("./solver.so", RTLD_NOW | RTLD_GLOBAL);
    if (solver == NULL) {
        puts(dlerror());
        return 1;
    }
    call("start");
    return 0;
}
