#include "pmpi/init/world_model.hpp"

#include "engine/other_mpi.hpp"
#include "lifecycle/errors/last_error.hpp"
#include "lifecycle/exit.hpp"
#include "lifecycle/finalize/finalize.hpp"
#include "lifecycle/init_timeout.hpp"
#include "lifecycle/instances.hpp"
#include "lifecycle/releases.hpp"
#include "lifecycle/watching.hpp"
#include "objects/shared_requests.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/errors/causes.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/init/bootstrap.hpp"
#include "pmpi/init/engine_ops.hpp"
#include "pmpi/request/exhaustion.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"
#include "watch/capture/threads/engine_threads.hpp"

#include <unistd.h>

namespace exeunt::pmpi {
namespace {

using lifecycle::Phase;
using objects::world_instance;

void record_predefined() {
    std::uint8_t op_code = 0;
    for (const auto &[kind, handle, name] : engine::predefined_handles()) {
        if (handle == 0 || handle == info_of(kind).null)
            continue; // not in this build of the engine
        const bool outlives = kind == Kind::info || kind == Kind::errhandler;
        Object &object = registry.add_predefined(
            kind, handle, name, outlives ? outside_instances : objects::no_instance);
        if (kind != Kind::op) continue;
        object.op_code = ++op_code;
        objects::predefined_op_names.at(op_code) = name;
    }
}

void record_world_and_self() {
    const int rank = job().rank;
    const int ranks = job().ranks;
    registry.add_predefined(
        Kind::comm, to_handle(MPI_COMM_WORLD), "MPI_COMM_WORLD", world_instance,
        std::make_unique<CommState>(objects::Membership{watch::world_id, rank, ranks, ranks}));
    auto self =
        std::make_unique<CommState>(objects::Membership{mix(hash_text("self"), rank), 0, 1, 1});
    self->peer_map = std::make_shared<objects::PeerMap>(1);
    self->peer_map->learn(0, rank);
    registry.add_predefined(Kind::comm, to_handle(MPI_COMM_SELF), "MPI_COMM_SELF", world_instance,
                            std::move(self));
}

// Unlike a dup, this cannot be taken for a collective of a rank that runs on the bare engine.
MPI_Comm make_job_comm(MPI_Group world) {
    constexpr int tag = 0x4578;
    const lifecycle::InitTimeout init_timeout(
        [](int status) { api.Abort(MPI_COMM_WORLD, status); });
    MPI_Comm comm = MPI_COMM_NULL;
    api.Comm_create_group(MPI_COMM_WORLD, world, tag, &comm);
    return comm;
}

int start_world(Slot &slot, Forward forward) {
    const std::lock_guard guard(job().instance_lock);
    {
        const watch::EngineThreadScope engine_threads;
        const engine::Workarounds workarounds;
        if (const int error = forward()) return error;
    }
    int level = MPI_THREAD_SINGLE;
    api.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE) watch::allow_concurrent_calls();
    job().main_thread = gettid();

    MPI_Group world = MPI_GROUP_NULL;
    api.Comm_group(MPI_COMM_WORLD, &world);
    begin_instance(slot, world_instance, world);
    record_world_and_self();
    remember_default_handler();
    prepare_for_causes();
    engine::find_shared_request();
    job_comm = to_handle(make_job_comm(world));
    // A session may have started it, on all ranks alike.
    if (!lifecycle::watch_was_started()) start_watch_over(from_handle<MPI_Comm>(job_comm));
    return MPI_SUCCESS;
}

} // namespace

int refuse_null_flag(const CallInfo &info, Caller caller) {
    const Entry entry(info, caller, When::always);
    return raise_for_null(entry.slot(), nullptr, "the flag");
}

void begin_instance(Slot &slot, InstanceId instance, MPI_Group world) {
    int rank = 0;
    int ranks = 0;
    api.Group_rank(world, &rank);
    api.Group_size(world, &ranks);
    job().rank = rank;
    job().ranks = ranks;
    job().process = getpid();
    job().began.set(users_site(slot));
    job().ranks_may_fail = engine::tolerates_faults();
    if (job().ranks_may_fail) limit_proof(tracker.limits.whole_rank(), LimitReason::ranks_may_fail);
    open_numbering(instance, world);
    record_predefined();
    lifecycle::released_datatypes.reopen();
    lifecycle::released_collectively.reopen();
    lifecycle::prepare_for_fork_and_exit();
    watch_for_last_requests();
    objects::counts_shared_requests = lifecycle::leaks_are_asked_for() && !job().ranks_may_fail;
    engine::keep_core_from_children();
}

bool would_restart_in_vain() {
    return !engine::can_restart() && !state.usable() && job().ended.call != nullptr;
}

int init(const CallInfo &info, Caller caller, Forward forward, bool (*start_checks)()) {
    symbolize::find_readers();
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    const Site site = users_site(slot);
    if (state.begin_init() != Phase::uninitialized) {
        if (!state.world_is_open() && state.phase() > Phase::initializing)
            end_process(error_text::repeated_init(site));
        return raise(slot, nullptr, MPI_ERR_OTHER, [&] { return error_text::repeated_init(site); });
    }
    job().world_began.set(site);
    if (would_restart_in_vain()) end_process(error_text::cannot_restart(site));
    const int error = start_world(slot, forward);
    if (error == MPI_SUCCESS)
        state.end_init(start_checks());
    else
        state.fail_init();
    return error;
}

int finalize(const CallInfo &info, Caller caller) {
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    const Site site = users_site(slot);
    if (state.is_disowned()) return lifecycle::warn_in_forked_child(site), MPI_SUCCESS;
    const Phase found = state.begin_finalize();
    if (found != Phase::initialized)
        return raise(slot, nullptr, MPI_ERR_OTHER, [&] {
            return found == Phase::finalizing ? error_text::finalize_under_way(site)
                                              : error_text::outside_mpi(site);
        });
    finalizing_thread = &slot;
    lifecycle::inquire_before_finalize();

    PmpiEngineOps ops(slot);
    return immortal<lifecycle::Finalizer>().run(slot, ops);
}

int abort_job(const CallInfo &info, Caller caller, Forward forward, MPI_Comm comm, int status) {
    const Entry entry(info, caller, When::anytime);
    if (!entry.bypasses()) report_abort(entry.slot(), comm, status);
    // The engine calls exit(), and handlers that free or finalize must not wait for other ranks.
    ScopeExit returned([] { state.reclaim(); });
    if (state.is_disowned()) returned.dismiss();
    state.disown();
    return forward();
}

} // namespace exeunt::pmpi
