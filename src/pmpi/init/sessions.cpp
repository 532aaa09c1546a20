#include "pmpi/init/sessions.hpp"

#include "lifecycle/instances.hpp"
#include "lifecycle/watching.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/init/bootstrap.hpp"
#include "pmpi/init/engine_ops.hpp"
#include "pmpi/init/world_model.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"
#include "watch/capture/threads/engine_threads.hpp"

#include <map>

namespace exeunt::pmpi {
namespace {

struct Sessions {
    SpinLock lock;
    std::map<Handle, InstanceId> instances;
    InstanceId last = objects::world_instance;
};

} // namespace

InstanceId instance_of_session(Handle session) {
    auto &sessions = immortal<Sessions>();
    const std::lock_guard guard(sessions.lock);
    const auto found = sessions.instances.find(session);
    return found == sessions.instances.end() ? objects::no_instance : found->second;
}

int while_session_connects(Forward forward) {
    if (lifecycle::watch_was_started()) return forward();
    const watch::EngineThreadScope engine_threads;
    return forward();
}

void watch_sessions_over(MPI_Comm everyone) {
    // Threads may be here with different communicators. All ranks must choose the same, or none.
    static std::atomic<bool> taken{false};
    const bool took = !taken.exchange(true);
    int all_ready = took && !lifecycle::watch_was_started() ? 1 : 0;
    api.Allreduce(MPI_IN_PLACE, &all_ready, 1, MPI_INT, MPI_MIN, everyone);
    if (all_ready != 0) {
        const watch::EngineThreadScope engine_threads;
        MPI_Comm in_order = MPI_COMM_NULL;
        api.Comm_split(everyone, 0, job().rank, &in_order);
        start_watch_over(in_order);
        api.Comm_free(&in_order);
    }
    if (took) taken = false;
}

#if defined(MPI_SESSION_NULL)

int init_session(const CallInfo &info, Caller caller, Forward forward, MPI_Errhandler handler,
                 const MPI_Session *session) {
    symbolize::find_readers();
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    const std::lock_guard guard(job().instance_lock);
    if (would_restart_in_vain()) {
        if (handler == MPI_ERRORS_RETURN) return MPI_ERR_OTHER;
        end_process(error_text::cannot_restart(users_site(slot)));
    }
    const watch::EngineThreadScope engine_threads;
    // Each session has a thread level of its own, so any two threads may now be in MPI at once.
    watch::allow_concurrent_calls();
    {
        std::optional<engine::Workarounds> workarounds;
        if (!state.usable()) workarounds.emplace();
        if (const int error = forward()) return error;
    }
    MPI_Group world = MPI_GROUP_NULL;
    api.Group_from_session_pset(*session, "mpi://WORLD", &world);
    auto &sessions = immortal<Sessions>();
    const InstanceId instance = [&] {
        const std::lock_guard listing(sessions.lock);
        return sessions.instances[to_handle(*session)] = ++sessions.last;
    }();
    begin_instance(slot, instance, world);
    state.open_session();
    return MPI_SUCCESS;
}

int finalize_session(const CallInfo &info, Caller caller, Forward forward,
                     const MPI_Session *session) {
    if (state.is_disowned())
        return lifecycle::warn_in_forked_child({&info, caller.place()}), MPI_SUCCESS;
    const Entry entry(info, caller, When::in_mpi);
    const Handle handle = session == nullptr ? 0 : to_handle(*session);
    const InstanceId instance = instance_of_session(handle);
    if (entry.bypasses() || instance == objects::no_instance) return forward();
    Slot &slot = entry.slot();

    PmpiEngineOps ops(slot);
    return lifecycle::end_session(slot, ops, instance, [&] {
        close_numbering(instance);
        const int error = forward();
        if (error == MPI_SUCCESS && !state.usable()) engine::after_last_finalize();
        auto &sessions = immortal<Sessions>();
        const std::lock_guard listing(sessions.lock);
        if (error == MPI_SUCCESS) sessions.instances.erase(handle);
        return error;
    });
}

#endif

} // namespace exeunt::pmpi
