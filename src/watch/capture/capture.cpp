#include "watch/capture/capture.hpp"

#include "objects/epochs.hpp"
#include "objects/registry.hpp"
#include "util/job.hpp"
#include "util/modules.hpp"
#include "watch/capture/dependencies.hpp"
#include "watch/capture/engine_threads.hpp"

#include <algorithm>

namespace exeunt::watch {
namespace {

using objects::Object;

constinit Relaxed<bool> unmodelled{false};

// Grows each time that a thread is found waiting for a disk, or threads are found coming and going.
// That is progress which no counter of the kernel shows.
constinit std::atomic<std::uint64_t> signs_of_life{0};

std::string_view op_name(std::uint8_t code) {
    if (code == 0) return {};
    return code == objects::user_op_code ? "user-defined"
                                         : objects::predefined_op_names.at(code).get();
}

void copy_log(const CollectiveLog &log, const Modules &modules, ObjectState &state) {
    const CollectiveLog::View view = log.view();
    state.entered = view.entered;
    state.digest = view.digest;
    state.prior_digest = view.prior_digest;
    state.trusted = state.trusted && !view.torn;
    for (const auto &[args, return_address] : view.recent)
        state.recent.push_back({args.call->family, args.root, op_name(args.op), args.bytes,
                                modules.key_of(return_address)});
}

std::vector<ObjectState> comm_states(const Modules &modules, bool only_world) {
    std::vector<ObjectState> states;
    objects::registry.visit_comm_states([&](const Object &object) {
        const objects::CommState &comm_state = *object.comm_state;
        const bool in_world =
            object.instance == objects::world_instance && !comm_state.has_session_member;
        if (comm_state.foreign || (only_world && !in_world)) return;
        ObjectState state{comm_state.id,
                          object.kind,
                          comm_state.size,
                          comm_state.side,
                          object.life > objects::Life::released,
                          comm_state.trusted};
        copy_log(comm_state.log, modules, state);
        states.push_back(std::move(state));
    });
    return states;
}

std::vector<ObjectState> object_states(const Modules &modules, const CollectiveLog *finalize_log) {
    std::vector<ObjectState> states = comm_states(modules, false);
    if (finalize_log != nullptr) {
        states.push_back({finalize_barrier_id, Kind::comm, job().ranks});
        copy_log(*finalize_log, modules, states.back());
    }
    requests.visit([&](const Request &request) {
        if (request.members == 0) return;
        states.push_back({request.wait.object, Kind::comm, request.members});
        states.back().entered = request.wait.ordinal;
    });
    return states;
}

std::vector<HeldLock> held_locks() {
    std::vector<HeldLock> held;
    objects::registry.visit_living(Kind::window, [&](const Object &window) {
        for (const objects::Epochs::Lock &lock : window.comm_state->epochs->locks())
            if (lock.held && lock.contended)
                held.push_back({window.comm_state->id, lock.target, lock.exclusive, lock.granted});
    });
    return held;
}

std::uint64_t count_interruptions(Slot &slot) {
    const bool in_handler =
        may_be_in_signal_handler(slot.thread_id, slot.frame.stack_pointer, slot.usually_blocked);
    if (in_handler || slot.was_in_handler) slot.interruptions = slot.interruptions + 1;
    slot.was_in_handler = in_handler;
    return slot.interruptions;
}

void count_other_callers(const Modules &modules, const std::vector<int> &blocked, RankState &rank) {
    // Below MPI_THREAD_MULTIPLE no thread may call MPI while another is in it.
    if (!concurrent) return;
    const std::vector<ThreadId> threads = program_threads(modules);
    rank.other_callers = threads.empty();
    if (threads.empty() && thread_use(blocked.front())) rank.activity += ++signs_of_life;
    for (const ThreadId &thread : threads) {
        if (std::ranges::count(blocked, thread.tid) > 0) continue;
        rank.other_callers = true;
        if (const auto use = thread_use(thread.tid)) rank.other_cpu_ns += use->cpu_ns;
    }
}

// False if a thread is stopped.
bool add_waits(const std::vector<Slot *> &blocked, const Modules &modules, RankState &rank) {
    const DependencyReader reader(modules, blocked);
    std::vector<int> threads;
    for (Slot *slot : blocked) {
        Wait wait = reader.wait_of(*slot);
        const ThreadUse use = thread_use(slot->thread_id).value_or(ThreadUse{});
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
    for (Wait &wait : rank.waits)
        for (Dependency &dependency : wait.dependencies)
            if (dependency.kind == DependencyKind::collective)
                dependency.certainty = Certainty::maybe_done;
}

std::vector<std::uint64_t> sequences_of(const std::vector<Slot *> &slots) {
    std::vector<std::uint64_t> sequences(slots.size());
    std::ranges::transform(slots, sequences.begin(), &Slot::read_sequence);
    return sequences;
}

} // namespace

RankState capture_state(bool exiting, const CollectiveLog *finalize_log) {
    const Modules modules;
    const std::vector<Slot *> slots = all_slots();
    const std::vector<std::uint64_t> sequences = sequences_of(slots);

    RankState rank;
    std::vector<Slot *> blocked;
    for (std::size_t index = 0; index < slots.size(); index++) {
        rank.activity += sequences[index];
        if (sequences[index] % 2 == 1) blocked.push_back(slots[index]);
    }
    rank.objects = object_states(modules, finalize_log);
    if (!blocked.empty() || exiting) {
        ledger.copy_to(rank);
        rank.locks = held_locks();
    }
    const bool stopped = !blocked.empty() && !add_waits(blocked, modules, rank);
    if (unmodelled) withhold_proof(rank);

    fence(std::memory_order_acquire);
    const bool stood_still = !blocked.empty() && sequences_of(all_slots()) == sequences;
    rank.run_state = stopped       ? RunState::unwatched
                     : stood_still ? RunState::blocked
                                   : RunState::running;
    if (rank.run_state != RunState::blocked) {
        rank.waits.clear();
        rank.posted.clear();
    }
    if (rank.run_state != RunState::blocked && !exiting) {
        rank.ledger.clear();
        rank.locks.clear();
    }
    return rank;
}

std::vector<ObjectState> capture_world_objects() {
    return comm_states(Modules(), true);
}

void note_unmodelled_call() {
    unmodelled = true;
}

} // namespace exeunt::watch
