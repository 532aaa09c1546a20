/* The interface of describe.so. It is plain C, since the plugin and the core each have a private
 * C++ library. The caller makes one call at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The strings are never null, and last until the sink returns. */
struct exeunt_frame {
    const char *function; /* as the compiler wrote it, so perhaps mangled */
    const char *file;
    int line;
    uint64_t function_start; /* of the code that holds the address; 0 if not known */
    int is_main;
};

struct exeunt_registers {
    uint64_t pc;
    uint64_t stack_pointer;
    uint64_t frame_pointer;
};

struct exeunt_cores {
    int package;
    int core;
    int allowed;
    int on_host;
};

/* `generation` changes whenever a library is loaded or unloaded. */
struct exeunt_describer {
    /* Gives the frames at one instruction: the innermost inlined one first. */
    void (*frames_at)(uint64_t generation, uint64_t pc,
                      void (*sink)(void *context, const struct exeunt_frame *frame), void *context);
    /* Stores an address inside each frame's call instruction, and returns how many. */
    size_t (*unwind)(uint64_t generation, const struct exeunt_registers *from, uint64_t *pcs,
                     size_t room);
    /* It may load libraries. Unlike the others, it may be called while another call runs. */
    void (*load_topology)(void);
    /* After load_topology. Leaves alone what it cannot find out. */
    void (*cores_of)(int thread_id, struct exeunt_cores *cores);
};

/* The number changes with the layout of anything above. */
#define EXEUNT_DESCRIBER_SYMBOL "exeunt_describer_2"

#ifdef __cplusplus
}
#endif
