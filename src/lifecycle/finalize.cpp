#include "lifecycle/finalize.hpp"

#include "base/scope.hpp"
#include "base/settings.hpp"
#include "lifecycle/cleanup.hpp"
#include "lifecycle/explain.hpp"
#include "lifecycle/job.hpp"
#include "lifecycle/models.hpp"
#include "lifecycle/state.hpp"
#include "lifecycle/tally.hpp"
#include "lifecycle/watching.hpp"
#include "registry/epochs.hpp"

#include <unistd.h>

#include <algorithm>

namespace exeunt::lifecycle {
namespace {

using registry::Object;
using registry::objects;
using registry::world_model;
using report::Severity;

std::vector<Object *> of_the_world(Kind kind) {
    std::vector<Object *> found;
    objects.visit_living(kind, [&](Object &object) {
        if (object.model == world_model) found.push_back(&object);
    });
    return found;
}

std::vector<Object *> released_here() {
    std::vector<Object *> found;
    for (const Kind kind : {Kind::comm, Kind::window, Kind::file})
        objects.visit_living(kind, [&](Object &object) {
            if (!object.is_live() && can_be_freed(object)) found.push_back(&object);
        });
    return found;
}

} // namespace

int Finalizer::run(watch::Slot &slot, Port &port) {
    // In the order of Stage.
    constexpr std::array<void (Finalizer::*)(), stage_count> stages = {
        &Finalizer::delete_self_attributes,
        &Finalizer::delete_world_attributes,
        &Finalizer::close_passive_epochs,
        &Finalizer::pass_gate,
        &Finalizer::delete_leftover_attributes,
        &Finalizer::release_leftovers,
        &Finalizer::finalize_engine};

    slot_ = &slot;
    port_ = &port;
    job().world_ended.set(slot.site());
    if (gettid() != job().main_thread)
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
        if (stage < Stage::release)
            notices_.push_back(notice);
        else
            report::publish(notice); // the job's notices are out already
    }
}

// MPI-4.1, 11.2.4: in the reverse order of setting, before any other part of MPI is affected.
void Finalizer::delete_self_attributes() {
    note_error(error_, run_delete_callbacks(*slot_, port_->self()));
}

void Finalizer::delete_world_attributes() {
    // These callbacks may give COMM_SELF an attribute, whose callback may do the same in return.
    constexpr int most_rounds = 1000;
    for (int round = 0; round < most_rounds; round++) {
        note_error(error_, run_delete_callbacks(*slot_, port_->world()));
        if (port_->self().attributes.empty()) break;
        delete_self_attributes();
    }
}

void Finalizer::close_passive_epochs() {
    if (port_->ranks_may_fail()) return;
    for (Object *window : of_the_world(Kind::window)) {
        for (const registry::Epochs::Lock &lock : window->team->epochs->locks()) {
            note_open_lock(*window, lock.site, slot_->site(), notices_);
            if (settings().cleanup) port_->unlock(*window, lock.target);
        }
    }
}

void Finalizer::pass_gate() {
    if (port_->ranks_may_fail()) return;
    const registry::Balance balance = objects.balance();
    std::array<std::uint64_t, 3> totals = {balance.sum, balance.trusted ? 0U : 1U,
                                           released_teams.empty() ? 0U : 1U};
    port_->sum(totals);
    const auto [imbalance, untrusted, releasers] = totals;
    any_released_ = releasers > 0;
    if (imbalance != 0 && untrusted == 0) warn_of_divergence(*port_, slot_->site());
}

void Finalizer::delete_leftover_attributes() {
    // Their frees wait for the next stage: a callback that throws must not come between two
    // collective steps, or the next call could not go on where the other ranks are.
    if (std::exchange(any_released_, false)) released_by_all_ = agree(*port_, released_here());
    for (const Agreed &agreed : released_by_all_)
        if (Object *object = agreed.object.get())
            note_error(error_, run_delete_callbacks(*slot_, *object));
    note_error(error_, collect_datatypes(*slot_, *port_));
    if (settings().cleanup)
        note_error(error_, run_leftover_callbacks(*slot_, true, is_last_model()));
}

void Finalizer::release_leftovers() {
    if (port_->ranks_may_fail()) {
        // After a failure a correct program has requests, messages and files that it cannot end.
        note_leaks_of(world_model, slot_->site(), notices_);
        for (const report::Notice &notice : std::exchange(notices_, {})) report::publish(notice);
    } else {
        release_shared_leftovers();
    }
    if (settings().cleanup) free_local_leftovers(*port_, world_model, slot_->site());
    stage_done_ = true; // what follows is the user's code, and the above must not be repeated
    reclaim_memory(*slot_, false);
}

void Finalizer::release_shared_leftovers() {
    const Site site = slot_->site();
    // Until every rank is here, a message may be meant for a callback.
    std::uint64_t nothing = 0;
    port_->sum({&nothing, 1});
    note_unreceived_messages(*port_, site, notices_);
    if (is_last_model()) note_incomplete_requests(site, notices_);
    note_open_files(site, notices_);
    note_leaks_of(world_model, site, notices_);

    std::vector<Object *> offered;
    for (const Kind kind : {Kind::file, Kind::window})
        for (Object *object : of_the_world(kind))
            if (settings().cleanup && can_be_freed(*object)) offered.push_back(object);
    for (const Agreed &agreed : released_by_all_)
        if (Object *object = agreed.object.get()) offered.push_back(object);
    std::ranges::sort(offered);
    offered.erase(std::unique(offered.begin(), offered.end()), offered.end());

    std::array<std::uint64_t, 2> totals = {offered.size(), notices_.size()};
    port_->sum(totals);
    const auto [offers, notices] = totals;
    if (is_last_model()) tell_watch_all_are_finalizing();
    if (notices > 0) publish_once_for_the_job(*port_, std::exchange(notices_, {}));
    if (offers > 0)
        for (const Agreed &agreed : agree(*port_, offered))
            free_and_retire(*port_, agreed, registry::Life::finalized, site);
}

void Finalizer::finalize_engine() {
    note_error(error_, close_model(*slot_, *port_, world_model,
                                   [this] { return port_->finalize_engine(); }));
}

} // namespace exeunt::lifecycle
