#include "lifecycle/capture.hpp"

#include "base/modules.hpp"
#include "lifecycle/census.hpp"
#include "lifecycle/job.hpp"
#include "lifecycle/needs.hpp"
#include "lifecycle/state.hpp"
#include "registry/epochs.hpp"
#include "registry/registry.hpp"

#include <algorithm>

namespace exeunt::lifecycle {
namespace {

using registry::Object;
using watch::ObjectState;
using watch::RankState;
using watch::Request;
using watch::Slot;

constinit Relaxed<bool> unmodelled{false};

// Grows each time that a thread is found waiting for a disk, or threads are found coming and going.
// That is progress which no counter of the kernel shows.
constinit std::atomic<std::uint64_t> signs_of_life{0};

std::string_view op_name(std::uint8_t code) {
    if (code == 0) return {};
    return code == registry::user_op_code ? "user-defined"
                                          : registry::predefined_op_names.at(code).get();
}

void copy_trace(const registry::Trace &trace, const Modules &modules, ObjectState &state) {
    const registry::Trace::View view = trace.view();
    state.entered = view.entered;
    state.digest = view.digest;
    state.prior_digest = view.prior_digest;
    state.trusted = state.trusted && !view.torn;
    for (const auto &[signature, return_address] : view.recent)
        state.recent.push_back({signature.call->family, signature.root, op_name(signature.op),
                                signature.bytes, modules.key_of(return_address)});
}

std::vector<ObjectState> team_states(const Modules &modules, bool only_world) {
    std::vector<ObjectState> states;
    registry::objects.visit_teams([&](const Object &object) {
        const registry::Team &team = *object.team;
        const bool in_world = object.model == registry::world_model && !team.has_session_member;
        if (team.foreign || (only_world && !in_world)) return;
        ObjectState state{
            team.id,     object.kind, team.size, team.side, object.life > registry::Life::released,
            team.trusted};
        copy_trace(team.trace, modules, state);
        states.push_back(std::move(state));
    });
    return states;
}

std::vector<ObjectState> object_states(const Modules &modules) {
    std::vector<ObjectState> states = team_states(modules, false);
    if (state.initialized()) {
        states.push_back({watch::finalize_gate_id, Kind::comm, job().ranks});
        copy_trace(job().gate, modules, states.back());
    }
    watch::requests.visit([&](const Request &request) {
        if (request.members == 0) return;
        states.push_back({request.step.object, Kind::comm, request.members});
        states.back().entered = request.step.ordinal;
    });
    return states;
}

std::vector<watch::HeldLock> held_locks() {
    std::vector<watch::HeldLock> held;
    registry::objects.visit_living(Kind::window, [&](const Object &window) {
        for (const registry::Epochs::Lock &lock : window.team->epochs->locks())
            if (lock.held && lock.contended)
                held.push_back({window.team->id, lock.target, lock.exclusive, lock.granted});
    });
    return held;
}

std::uint64_t count_interruptions(Slot &slot) {
    const bool in_handler = watch::may_be_in_signal_handler(
        slot.thread_id, slot.frame.stack_pointer, slot.usually_blocked);
    if (in_handler || slot.was_in_handler) slot.interruptions = slot.interruptions + 1;
    slot.was_in_handler = in_handler;
    return slot.interruptions;
}

void count_other_callers(const Modules &modules, const std::vector<int> &blocked, RankState &rank) {
    // Below MPI_THREAD_MULTIPLE no thread may call MPI while another is in it.
    if (!concurrent) return;
    const std::vector<watch::ThreadId> threads = program_threads(modules);
    rank.other_callers = threads.empty();
    if (threads.empty() && watch::thread_use(blocked.front())) rank.activity += ++signs_of_life;
    for (const watch::ThreadId &thread : threads) {
        if (std::ranges::count(blocked, thread.tid) > 0) continue;
        rank.other_callers = true;
        if (const auto use = watch::thread_use(thread.tid)) rank.other_cpu_ns += use->cpu_ns;
    }
}

// False if a thread is stopped.
bool add_waits(const std::vector<Slot *> &blocked, const Modules &modules, RankState &rank) {
    const NeedReader reader(modules, blocked);
    std::vector<int> threads;
    for (Slot *slot : blocked) {
        watch::Wait wait = reader.wait_of(*slot);
        const watch::ThreadUse use =
            watch::thread_use(slot->thread_id).value_or(watch::ThreadUse{});
        if (use.stopped) return false;
        wait.asleep = use.asleep;
        wait.interruptions = count_interruptions(*slot);
        wait.cpu_ns = use.cpu_ns;
        if (reader.does_io(*slot))
            rank.activity += use.io_bytes + (use.in_disk_wait ? ++signs_of_life : 0);
        rank.waits.push_back(std::move(wait));
        threads.push_back(slot->thread_id);
    }
    rank.posted = reader.posted();
    count_other_callers(modules, threads, rank);
    return true;
}

// It may be running code that we cannot see, such as the error handler of a collective that failed.
void withhold_proof(RankState &rank) {
    rank.other_callers = true;
    for (watch::Wait &wait : rank.waits)
        for (watch::Need &need : wait.needs)
            if (need.kind == watch::NeedKind::collective)
                need.certainty = watch::Certainty::maybe_done;
}

std::vector<std::uint64_t> beats_of(const std::vector<Slot *> &slots) {
    std::vector<std::uint64_t> beats(slots.size());
    std::ranges::transform(slots, beats.begin(), &Slot::read_beat);
    return beats;
}

} // namespace

RankState capture_state(bool exiting) {
    const Modules modules;
    const std::vector<Slot *> slots = watch::all_slots();
    const std::vector<std::uint64_t> beats = beats_of(slots);

    RankState rank;
    std::vector<Slot *> blocked;
    for (std::size_t index = 0; index < slots.size(); index++) {
        rank.activity += beats[index];
        if (beats[index] % 2 == 1) blocked.push_back(slots[index]);
    }
    rank.objects = object_states(modules);
    if (!blocked.empty() || exiting) {
        watch::ledger.copy_to(rank);
        rank.locks = held_locks();
    }
    const bool stopped = !blocked.empty() && !add_waits(blocked, modules, rank);
    if (unmodelled) withhold_proof(rank);

    fence(std::memory_order_acquire);
    const bool stood_still = !blocked.empty() && beats_of(watch::all_slots()) == beats;
    rank.status = stopped       ? watch::Status::unwatched
                  : stood_still ? watch::Status::blocked
                                : watch::Status::running;
    if (rank.status != watch::Status::blocked) {
        rank.waits.clear();
        rank.posted.clear();
    }
    if (rank.status != watch::Status::blocked && !exiting) {
        rank.ledger.clear();
        rank.locks.clear();
    }
    return rank;
}

std::vector<ObjectState> capture_world_objects() {
    return team_states(Modules(), true);
}

void note_unmodelled_call() {
    unmodelled = true;
}

} // namespace exeunt::lifecycle
