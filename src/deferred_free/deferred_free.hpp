// With EXEUNT_ON_DEADLOCK=defer, MPI_Win_free waits in a barrier that it can leave, before it
// enters the engine, which it could not leave. doc/releasing.md has the protocol. This is the only
// header of the folder that the rest of Exeunt includes.
#pragma once

#include "objects/object.hpp"
#include "watch/agent/service.hpp"
#include "watch/track/slot.hpp"

#include <chrono>
#include <functional>
#include <optional>

namespace exeunt::deferred_free {

// What the barrier asks of the engine.
class BarrierOps {
public:
    using GiveUp = std::function<bool(std::chrono::microseconds waited)>;

    virtual ~BarrierOps() = default;
    // Returns the request.
    virtual Handle begin_maximum(Handle comm, const int *own, int *result) = 0;
    // False if it gave up.
    virtual bool wait_unless(Handle &request, const GiveUp &give_up) = 0;
    virtual void wait_and_free(Handle request, Handle comm) = 0;
};

// For the watch of this rank.
watch::agent::Resolver &resolver();

// Whether a new window needs a barrier. The same on all its members.
bool wants_barrier(const objects::Object &window);

// `comm` is a private copy of the window's communicator, and `world_ranks` are its members.
void open_barrier(objects::Object &window, Handle comm, std::vector<int> world_ranks);

// The functions below are only for a window that has a barrier.
inline bool has_barrier(const objects::Object &window) {
    return window.comm_state->deferral != nullptr;
}

// For MPI_Win_free, which the slot names. True if all members go on to free the window in the
// engine. Otherwise it has been released, for a later collect.
bool pass_barrier(BarrierOps &ops, watch::Slot &slot, objects::Object &window,
                  const std::function<Site()> &users_site);

// Collective. Called before exeunt_collect or finalize frees the window.
void close_barrier(BarrierOps &ops, objects::Object &window);

struct FreedMember {
    int world_rank = 0;
    std::string freed; // where it called the free
};

// Call these after noting an epoch or operation. They return a member that it reaches and that has
// already left the window. Both wait while a vote on the window is open. `target` is a rank of the
// window, or Epochs::all_targets.
std::optional<FreedMember> freed_target(const objects::Object &window, int target);
std::optional<FreedMember> freed_among(const objects::Object &window,
                                       const std::vector<int> &world_ranks);

} // namespace exeunt::deferred_free
