#include "binding/world_model.hpp"

#include "base/scope.hpp"
#include "binding/bootstrap.hpp"
#include "binding/engine_port.hpp"
#include "binding/errors.hpp"
#include "binding/world_ranks.hpp"
#include "engine/other_mpi.hpp"
#include "lifecycle/capture.hpp"
#include "lifecycle/census.hpp"
#include "lifecycle/exit.hpp"
#include "lifecycle/finalize.hpp"
#include "lifecycle/job.hpp"
#include "lifecycle/releases.hpp"
#include "lifecycle/roll_call.hpp"
#include "lifecycle/watching.hpp"

#include <unistd.h>

namespace exeunt::binding {
namespace {

using lifecycle::job;
using lifecycle::Phase;
using registry::world_model;

void record_predefined() {
    std::uint8_t op_code = 0;
    for (const auto &[kind, handle, name] : engine::predefined_handles()) {
        if (handle == 0 || handle == info_of(kind).null)
            continue; // not in this build of the engine
        const bool outlives = kind == Kind::info || kind == Kind::errhandler;
        Object &object = objects.add_predefined(kind, handle, name,
                                                outlives ? outside_models : registry::no_model);
        if (kind != Kind::op) continue;
        object.op_code = ++op_code;
        registry::predefined_op_names.at(op_code) = name;
    }
}

void record_world_and_self() {
    const int rank = job().rank;
    const int ranks = job().ranks;
    objects.add_predefined(
        Kind::comm, to_handle(MPI_COMM_WORLD), "MPI_COMM_WORLD", world_model,
        std::make_unique<Team>(registry::Membership{watch::world_id, rank, ranks, ranks}));
    auto self = std::make_unique<Team>(registry::Membership{mix(hash_text("self"), rank), 0, 1, 1});
    self->peer_map = std::make_shared<registry::PeerMap>(1);
    self->peer_map->learn(0, rank);
    objects.add_predefined(Kind::comm, to_handle(MPI_COMM_SELF), "MPI_COMM_SELF", world_model,
                           std::move(self));
}

// Unlike a dup, this cannot be taken for a collective of a rank that runs on the bare engine.
MPI_Comm make_job_comm(MPI_Group world) {
    constexpr int tag = 0x4578;
    const lifecycle::RollCall roll_call([](int status) { api.Abort(MPI_COMM_WORLD, status); });
    MPI_Comm comm = MPI_COMM_NULL;
    api.Comm_create_group(MPI_COMM_WORLD, world, tag, &comm);
    return comm;
}

int start_world(Slot &call, Forward forward) {
    const std::lock_guard guard(job().models);
    {
        const lifecycle::Census census;
        const engine::Workarounds workarounds;
        if (const int error = forward()) return error;
    }
    int level = MPI_THREAD_SINGLE;
    api.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE) concurrent = true;
    job().main_thread = gettid();

    MPI_Group world = MPI_GROUP_NULL;
    api.Comm_group(MPI_COMM_WORLD, &world);
    begin_model(call, world_model, world);
    record_world_and_self();
    remember_default_handler();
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

void begin_model(Slot &call, Model model, MPI_Group world) {
    int rank = 0;
    int ranks = 0;
    api.Group_rank(world, &rank);
    api.Group_size(world, &ranks);
    job().rank = rank;
    job().ranks = ranks;
    job().process = getpid();
    job().began.set(users_site(call));
    job().ranks_may_fail = engine::tolerates_faults();
    if (job().ranks_may_fail) lifecycle::note_unmodelled_call();
    open_numbering(model, world);
    record_predefined();
    lifecycle::released_datatypes.reopen();
    lifecycle::released_teams.reopen();
    lifecycle::prepare_for_fork_and_exit();
    engine::keep_core_from_children();
}

bool would_restart_in_vain() {
    return !engine::can_restart() && !state.usable() && job().ended.call != nullptr;
}

int init(const CallInfo &info, Caller caller, Forward forward) {
    const Entry entry(info, caller, When::always);
    Slot &call = entry.slot();
    engine::find_language_bindings();
    const Site site = users_site(call);
    if (state.begin_init() != Phase::uninitialized) {
        if (!state.world_is_open() && state.phase() > Phase::initializing)
            end_process(explain::repeated_init(site));
        return raise(call, nullptr, MPI_ERR_OTHER, [&] { return explain::repeated_init(site); });
    }
    job().world_began.set(site);
    if (would_restart_in_vain()) end_process(explain::cannot_restart(site));
    const int error = start_world(call, forward);
    if (error == MPI_SUCCESS)
        state.end_init();
    else
        state.fail_init();
    return error;
}

int finalize(const CallInfo &info, Caller caller) {
    const Entry entry(info, caller, When::always);
    Slot &call = entry.slot();
    const Site site = users_site(call);
    if (state.is_disowned()) return lifecycle::warn_in_forked_child(site), MPI_SUCCESS;
    const Phase found = state.begin_finalize();
    if (found != Phase::initialized)
        return raise(call, nullptr, MPI_ERR_OTHER, [&] {
            return found == Phase::finalizing ? explain::finalize_under_way(site)
                                              : explain::outside_mpi(site);
        });
    finalizing_thread = &call;
    settle_on_users_site(call);
    EnginePort port(call);
    return immortal<lifecycle::Finalizer>().run(call, port);
}

int abort_job(const CallInfo &info, Caller caller, Forward forward) {
    const Entry entry(info, caller, When::anytime);
    // The engine calls exit(), and handlers that free or finalize must not wait for other ranks.
    ScopeExit returned([] { state.reclaim(); });
    if (state.is_disowned()) returned.dismiss();
    state.disown();
    return forward();
}

} // namespace exeunt::binding
