// Loads the module in the argument privately, as an interpreter does, and runs its main.
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv) {
    void *module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (module == NULL) return 1;
    int (*run)(int, char **) = dlsym(module, "main");
    return run(argc - 1, argv + 1);
}
