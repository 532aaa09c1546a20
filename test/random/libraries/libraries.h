/* What the program and its shared libraries call in each other. The libraries do not link MPI. */
#ifndef EXEUNT_RANDOM_LIBRARIES_H
#define EXEUNT_RANDOM_LIBRARIES_H

/* cleanup.c */
void call_from_library_destructor(void (*function)(void));
void call_from_library_exit_handler(void (*function)(void));

/* The program defines this for plugin.c. */
void on_plugin_load(void);

#endif
