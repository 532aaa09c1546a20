// MPI_Win_free, and the engine's side of the barrier that src/deferred_free may put before it.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// Collective, when the window is made. Does nothing unless the job defers frees.
void open_win_free_barrier(Slot &slot, Object &window, const Object &comm);

// The slot's `wait` must name the free. On return the window is freed, or is queued for
// exeunt_collect.
int free_window(Slot &slot, Forward forward, Object &window);

// Collective. Called before exeunt_collect or finalize frees the window.
void close_win_free_barrier(Object &window);

} // namespace exeunt::pmpi
