#include "deferred_free/deferred_free.hpp"

#include "deferred_free/participant.hpp"
#include "deferred_free/window.hpp"
#include "lifecycle/releases.hpp"
#include "lifecycle/watching.hpp"
#include "objects/registry.hpp"
#include "util/scope.hpp"

namespace exeunt::deferred_free {
namespace {

using objects::Object;
using std::chrono::microseconds;

// The watch is asked to look after this long, and again each time that the wait has doubled.
constexpr microseconds first_call_for_help{500};
constexpr std::size_t most_sites = 16;

class ThisRank final : public Participant {
public:
    void attach(Object &window, std::shared_ptr<Window> state) {
        const std::lock_guard guard(lock_);
        window.comm_state->deferral = std::move(state);
    }

    // Later reports mention that this free was put off.
    void note_deferral(const std::string &window, Site freed) {
        const std::lock_guard guard(lock_);
        for (Deferral &known : by_site_) {
            if (known.freed.return_address != freed.return_address) continue;
            known.count++;
            return;
        }
        if (by_site_.size() < most_sites) by_site_.push_back({window, freed, 1});
    }

    void add_detail(watch::RankDetail &detail) override {
        std::unique_lock guard(lock_);
        const std::vector<Deferral> all = by_site_;
        guard.unlock();
        for (const auto &[window, freed, count] : all)
            detail.deferrals.push_back(
                {window,
                 {std::string(freed.call->name), symbolize::locate(freed.return_address)},
                 count});
    }

private:
    struct Deferral {
        std::string window;
        Site freed;
        std::uint64_t count = 0;
    };

    template <class Action>
    void with_window(const DeferredFree &subject, Action action) {
        objects::registry.visit_living(Kind::window, [&](const Object &window) {
            if (window.comm_state->id != subject.window) return;
            const std::lock_guard guard(lock_);
            action(window.comm_state->deferral.get());
        });
    }

    Vote prepare(const DeferredFree &subject) override {
        Vote vote = Vote::stranger;
        with_window(subject, [&](Window *window) {
            vote = window == nullptr ? Vote::refused : window->prepare(subject.ranks);
        });
        return vote;
    }
    void settle(const DeferredFree &subject, bool commit, const std::string &freed) override {
        with_window(subject, [&](Window *window) {
            if (window != nullptr) window->settle(commit, freed);
        });
    }
    void leave(const DeferredFree &subject) override {
        with_window(subject, [](Window *window) {
            if (window != nullptr) window->allow_leaving();
        });
    }

    SpinLock lock_; // also for CommState::deferral, which is set once the window is listed
    std::vector<Deferral> by_site_;
};

void join(BarrierOps &ops, Window &window) {
    if (!window.join_barrier()) return;
    Window::Barrier &barrier = window.barrier();
    barrier.request = ops.begin_maximum(*barrier.comm, &barrier.voted_here, &barrier.any_voted);
}

// False if the watch has let this rank leave.
bool wait_for_all(BarrierOps &ops, watch::Slot &slot, Window &window) {
    const watch::Blocked blocked(slot, watch::Waiting::win_free_barrier);
    microseconds next_call = first_call_for_help;
    return ops.wait_unless(window.barrier().request, [&](microseconds waited) {
        if (waited >= next_call) {
            next_call = 2 * waited;
            lifecycle::hurry_watch();
        }
        return window.may_leave();
    });
}

} // namespace

watch::agent::Resolver &resolver() {
    return immortal<ThisRank>();
}

bool wants_barrier(const Object &window) {
    return lifecycle::job_defers_frees() && window.comm_state->size != 1;
}

void open_barrier(Object &window, Handle comm, std::vector<int> world_ranks) {
    auto state = std::make_shared<Window>(*window.comm_state->epochs, std::move(world_ranks));
    state->barrier().comm = comm;
    immortal<ThisRank>().attach(window, std::move(state));
}

bool pass_barrier(BarrierOps &ops, watch::Slot &slot, Object &window,
                  const std::function<Site()> &users_site) {
    Window &state = *window.comm_state->deferral;
    join(ops, state);
    const bool all_came = wait_for_all(ops, slot, state);
    if (all_came && state.barrier().any_voted == 0) {
        close_barrier(ops, window);
        return true;
    }
    const Site site = users_site();
    if (!all_came) immortal<ThisRank>().note_deferral(objects::registry.facts(window).label, site);
    window.mark_released(site);
    lifecycle::released_collectively.push({objects::Reference(window), site});
    return false;
}

void close_barrier(BarrierOps &ops, Object &window) {
    Window &state = *window.comm_state->deferral;
    Window::Barrier &barrier = state.barrier();
    if (!barrier.comm) return;
    join(ops, state);
    ops.wait_and_free(barrier.request, *std::exchange(barrier.comm, std::nullopt));
}

std::optional<FreedMember> freed_target(const Object &window, int target) {
    return window.comm_state->deferral->freed_target(target);
}

std::optional<FreedMember> freed_among(const Object &window, const std::vector<int> &world_ranks) {
    return window.comm_state->deferral->freed_among(world_ranks);
}

} // namespace exeunt::deferred_free
