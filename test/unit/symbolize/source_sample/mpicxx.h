// Stands for an engine's C++ binding, whose calls are inlined into the user's code.
#pragma once

[[gnu::always_inline]] inline void call_through_binding(void (*callee)(int), int line) {
    callee(line);
}
