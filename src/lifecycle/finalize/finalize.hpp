// MPI_Finalize as a list of named stages. doc/lifecycle.md says what each is for.
#pragma once

#include "lifecycle/engine_ops.hpp"
#include "lifecycle/finalize/cleanup.hpp"
#include "lifecycle/finalize/hooks.hpp"
#include "lifecycle/finalize/leftovers.hpp"
#include "watch/track/slot.hpp"

namespace exeunt::lifecycle {

class Finalizer {
public:
    // The caller has won State::begin_finalize. If user code throws, the state returns to
    // initialized, and the next call goes on from the stage that was cut short.
    // Returns zero, or the first error of a callback, a hook or the engine.
    int run(watch::Slot &slot, EngineOps &ops);

private:
    void delete_self_attributes();
    void delete_world_attributes();
    void close_passive_epochs();
    void finalize_barrier();
    void delete_leftover_attributes();
    void free_leftovers();
    void release_shared_leftovers();
    void finalize_engine();

    void run_hooks(Stage stage, bool close);

    watch::Slot *slot_ = nullptr;
    EngineOps *ops_ = nullptr;
    std::size_t next_stage_ = 0;
    bool stage_done_ = false; // but for hooks that its callbacks added
    bool any_released_ = false;
    bool mixed_releases_ = false; // the job has ranks of another release of Exeunt
    std::vector<Agreed> released_by_all_;
    int error_ = 0;
    Notices notices_;
};

} // namespace exeunt::lifecycle
