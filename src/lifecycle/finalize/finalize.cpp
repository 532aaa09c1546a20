#include "lifecycle/finalize/finalize.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "lifecycle/finalize/finalize_diagnostics.hpp"
#include "lifecycle/instances.hpp"
#include "lifecycle/notices.hpp"
#include "lifecycle/state.hpp"
#include "lifecycle/suppress.hpp"
#include "lifecycle/watching.hpp"
#include "objects/epochs.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"
#include "util/settings.hpp"
#include "watch/agent/messages.hpp"

#include <unistd.h>

#include <algorithm>

namespace exeunt::lifecycle {
namespace {

using objects::Object;
using objects::registry;
using objects::world_instance;
using report::Severity;

std::vector<Object *> of_the_world(Kind kind) {
    std::vector<Object *> found;
    registry.visit_living(kind, [&](Object &object) {
        if (object.instance == world_instance) found.push_back(&object);
    });
    return found;
}

std::vector<Object *> released_here() {
    std::vector<Object *> found;
    for (const Kind kind : {Kind::comm, Kind::window, Kind::file})
        registry.visit_living(kind, [&](Object &object) {
            if (!object.is_live() && can_be_freed(object)) found.push_back(&object);
        });
    return found;
}

} // namespace

int Finalizer::run(watch::Slot &slot, EngineOps &ops) {
    // In the order of Stage.
    constexpr std::array<void (Finalizer::*)(), stage_count> stages = {
        &Finalizer::delete_self_attributes,
        &Finalizer::delete_world_attributes,
        &Finalizer::close_passive_epochs,
        &Finalizer::finalize_barrier,
        &Finalizer::delete_leftover_attributes,
        &Finalizer::free_leftovers,
        &Finalizer::finalize_engine};

    slot_ = &slot;
    ops_ = &ops;
    job().world_ended.set(slot.site());
    if (gettid() != job().main_thread && !hide_warning("finalize-thread", {slot.site()}))
        notices_.push_back(make_notice(
            Severity::warning, "finalize-thread",
            call_at(slot.site()) + " is not on the thread that called " +
                call_at(job().world_began.get()),
            {}, {"The standard asks for the same thread, and some engines depend on it."}));

    const ScopeExit leave([] {
        if (state.world_is_open())
            state.interrupt_finalize();
        else
            state.end_finalize();
    });
    for (; next_stage_ < stage_count; next_stage_++, stage_done_ = false) {
        const auto stage = static_cast<Stage>(next_stage_);
        run_hooks(stage, stage == Stage::engine);
        if (!stage_done_) (this->*stages.at(next_stage_))();
        stage_done_ = true;
        run_hooks(stage, true);
    }
    return error_;
}

void Finalizer::run_hooks(Stage stage, bool close) {
    while (const std::optional<Hook> hook = hooks().take(stage, close)) {
        const Site finalize = slot_->site();
        const watch::InUserCode user(*slot_);
        const int error = hook->function(hook->data);
        if (error == 0) continue;
        note_error(error_, error);
        const report::Notice notice =
            make_notice(Severity::warning, "hook-failed",
                        "hook \"" + hook->name + "\" returned " + std::to_string(error) + " in " +
                            call_at(finalize));
        if (stage < Stage::free_leftovers)
            notices_.push_back(notice);
        else
            report::publish(notice); // the job's notices are out already
    }
}

// MPI-4.1, 11.2.4: in the reverse order of setting, before any other part of MPI is affected.
void Finalizer::delete_self_attributes() {
    note_error(error_, run_delete_callbacks(*slot_, ops_->self()));
}

void Finalizer::delete_world_attributes() {
    // These callbacks may give COMM_SELF an attribute, whose callback may do the same in return.
    constexpr int most_rounds = 1000;
    for (int round = 0; round < most_rounds; round++) {
        note_error(error_, run_delete_callbacks(*slot_, ops_->world()));
        if (ops_->self().attributes.empty()) break;
        delete_self_attributes();
    }
}

void Finalizer::close_passive_epochs() {
    if (ops_->ranks_may_fail()) return;
    for (Object *window : of_the_world(Kind::window)) {
        for (const objects::Epochs::Lock &lock : window->comm_state->epochs->locks()) {
            note_open_lock(*window, lock.site, slot_->site(), notices_);
            if (settings().cleanup) ops_->unlock(*window, lock.target);
        }
    }
}

void Finalizer::finalize_barrier() {
    if (ops_->ranks_may_fail()) return;
    const objects::CollectiveChecksum checksum = registry.checksum();
    // The second word counts the ranks with a limit on proof, and its upper half adds up the
    // protocol versions. The first release, which knows no versions, compares checksums only if it
    // is zero.
    const std::uint64_t version = std::uint64_t{watch::agent::protocol_version() | 1U} << 32;
    std::array<std::uint64_t, 3> totals = {checksum.sum, version + (checksum.any_limited ? 1U : 0U),
                                           released_collectively.empty() ? 0U : 1U};
    ops_->sum(totals);
    const auto [checksum_total, versions_and_limited, releasers] = totals;
    const std::uint64_t limited = versions_and_limited - version * job().ranks;
    mixed_releases_ = limited >> 32 != 0;
    any_released_ = releasers > 0;
    if (checksum_total != 0 && !mixed_releases_)
        warn_of_divergence(*ops_, slot_->site(), limited > 0);
}

void Finalizer::delete_leftover_attributes() {
    // Their frees wait for the next stage: a callback that throws must not come between two
    // collective steps, or the next call could not go on where the other ranks are.
    if (std::exchange(any_released_, false)) released_by_all_ = agree(*ops_, released_here());
    for (const Agreed &agreed : released_by_all_)
        if (Object *object = agreed.object.get())
            note_error(error_, run_delete_callbacks(*slot_, *object));
    note_error(error_, collect_datatypes(*slot_, *ops_));
    if (settings().cleanup)
        note_error(error_, run_leftover_callbacks(*slot_, true, is_last_instance()));
}

void Finalizer::free_leftovers() {
    if (ops_->ranks_may_fail()) {
        // After a failure a correct program has requests, messages and files that it cannot end.
        note_leaks_of(world_instance, slot_->site(), notices_);
        for (const report::Notice &notice : std::exchange(notices_, {})) report::publish(notice);
    } else {
        release_shared_leftovers();
    }
    if (settings().cleanup) free_local_leftovers(*ops_, world_instance, slot_->site());
    stage_done_ = true; // what follows is the user's code, and the above must not be repeated
    reclaim_memory(*slot_, false);
}

void Finalizer::release_shared_leftovers() {
    const Site site = slot_->site();
    // Until every rank is here, a message may be meant for a callback.
    std::uint64_t nothing = 0;
    ops_->sum({&nothing, 1});
    ops_->finish_checks();
    note_unreceived_messages(*ops_, site, notices_);
    if (is_last_instance()) note_incomplete_requests(site, notices_);
    note_open_files(site, notices_);
    note_leaks_of(world_instance, site, notices_);

    std::vector<Object *> offered;
    for (const Kind kind : {Kind::file, Kind::window})
        for (Object *object : of_the_world(kind))
            if (settings().cleanup && can_be_freed(*object)) offered.push_back(object);
    for (const Agreed &agreed : released_by_all_)
        if (Object *object = agreed.object.get()) offered.push_back(object);
    std::ranges::sort(offered);
    offered.erase(std::unique(offered.begin(), offered.end()), offered.end());

    if (mixed_releases_) // another release could not read them
        for (const report::Notice &notice : std::exchange(notices_, {})) report::publish(notice);
    std::array<std::uint64_t, 2> totals = {offered.size(), notices_.size()};
    ops_->sum(totals);
    const auto [offers, notices] = totals;
    if (is_last_instance()) tell_watch_all_are_finalizing();
    if (notices > 0) publish_once_for_the_job(*ops_, std::exchange(notices_, {}));
    if (offers > 0)
        for (const Agreed &agreed : agree(*ops_, offered))
            free_and_retire(*ops_, agreed, objects::Life::finalized, site);
}

void Finalizer::finalize_engine() {
    note_error(error_, close_instance(*slot_, *ops_, world_instance,
                                      [this] { return ops_->finalize_engine(); }));
}

} // namespace exeunt::lifecycle
