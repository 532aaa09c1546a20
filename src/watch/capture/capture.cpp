#include "watch/capture/capture.hpp"

#include "objects/epochs.hpp"
#include "watch/capture/dependencies.hpp"
#include "watch/capture/polls.hpp"

#include <algorithm>
#include <set>

namespace exeunt::watch {
namespace {

using objects::Object;

// Grows each time that a thread is found waiting for a disk, or threads are found coming and going.
// That is progress which no counter of the kernel shows.
constinit std::atomic<std::uint64_t> signs_of_life{0};

std::string_view op_name(std::uint8_t code) {
    if (code == 0) return {};
    return code == objects::user_op_code ? "user-defined"
                                         : objects::predefined_op_names.at(code).get();
}

std::vector<std::uint64_t> sequences_of(const std::vector<Slot *> &slots) {
    std::vector<std::uint64_t> sequences(slots.size());
    std::ranges::transform(slots, sequences.begin(), &Slot::read_sequence);
    return sequences;
}

class Capture {
public:
    Capture(const Tracker &tracked, const RankProcess &process)
        : tracked_(tracked), process_(process) {}

    RankState state(const CaptureOptions &options) {
        is_whole_ = options.scope.is_whole;
        const std::vector<Slot *> slots = tracked_.slots.all();
        const std::vector<std::uint64_t> sequences = sequences_of(slots);
        for (std::size_t index = 0; index < slots.size(); index++) {
            rank_.activity += sequences[index];
            if (sequences[index] % 2 == 1) blocked_.push_back(slots[index]);
        }
        polling_ = options.exiting ? Polling{} : read_polling(slots, process_);
        const bool waits = !blocked_.empty() || !polling_.threads.empty();
        // Whatever is read after this stays as it is, if the rank is dormant.
        rank_.dormant = !waits && !options.exiting && is_dormant(slots);
        rank_.has_session = options.has_session;
        const bool at_rest = options.exiting || rank_.dormant;
        add_comm_states(false);
        add_other_objects(options.world_size);
        if (waits || at_rest) {
            rank_.ledger = tracked_.ledger.lines();
            add_held_locks();
        }
        if (blocked_.empty()) count_traffic();
        const bool stopped = waits && !add_waits();
        if (!blocked_.empty() && options.several_nodes) rank_.network = process_.network_use();
        for (const RankLimits::Entry &limit : tracked_.limits.entries()) add_limit(limit);

        fence(std::memory_order_acquire);
        const bool stood_still = waits && sequences_of(tracked_.slots.all()) == sequences;
        rank_.run_state = stopped       ? RunState::unwatched
                          : stood_still ? RunState::blocked
                                        : RunState::running;
        if (rank_.run_state != RunState::blocked) {
            rank_.waits.clear();
            rank_.posted.clear();
        }
        if (at_rest && blocked_.empty())
            rank_.posted = DependencyReader(tracked_, process_, {}).posted();
        if (rank_.run_state != RunState::blocked && !at_rest) {
            rank_.ledger.clear();
            rank_.locks.clear();
        }
        if (options.world_size > 1) drop_unused_private_objects();
        options.scope.narrow(rank_);
        return std::move(rank_);
    }

    RankState world_objects() {
        add_comm_states(true);
        return std::move(rank_);
    }

private:
    void add_limit(const RankLimits::Entry &limit) {
        rank_.limits.push_back({limit.scope, limit.reason, limit.on,
                                limit.cause.call == nullptr ? CallName() : limit.cause.call->name,
                                process_.key_of(limit.cause.return_address)});
    }

    void add_object(ObjectState state, const CollectiveLog &log) {
        const CollectiveLog::View view = log.view();
        state.entered = view.entered;
        state.digest = view.digest;
        state.prior_digest = view.prior_digest;
        for (const auto &[args, return_address] : view.recent)
            state.recent.push_back({args.call->family, args.root, op_name(args.op), args.bytes,
                                    process_.key_of(return_address)});
        if (log.limit.is_set())
            add_limit({LimitScope::object, log.limit.reason, {state.id}, log.limit.cause.get()});
        else if (view.torn)
            limit_proof(rank_, LimitScope::object, LimitReason::log_being_written, {state.id});
        rank_.objects.push_back(std::move(state));
    }

    void add_comm_states(bool only_world) {
        process_.visit_objects([&](const Object &object) {
            const objects::CommState &shared = *object.comm_state;
            const bool in_world =
                object.instance == objects::world_instance && !shared.has_session_member;
            if (shared.foreign || (only_world && !in_world)) return;
            add_object({shared.id, object.kind, shared.size, shared.side,
                        object.life > objects::Life::released},
                       shared.log);
        });
    }

    // Finalize's barrier and each persistent collective count as objects of their own.
    void add_other_objects(int world_size) {
        if (world_size > 0)
            add_object({finalize_barrier_id, Kind::comm, world_size}, tracked_.finalize_log);
        tracked_.requests.visit([&](const Request &request) {
            if (request.members == 0) return;
            rank_.objects.push_back({request.wait.object, Kind::comm, request.members});
            rank_.objects.back().entered = request.wait.ordinal;
        });
    }

    // No other rank can wait on an object of one member, such as MPI_COMM_SELF. Its id would make
    // this rank unlike all others.
    void drop_unused_private_objects() {
        std::set<ObjectId> used;
        for (const LedgerLine &line : rank_.ledger) used.insert(line.object);
        for (const Wait &wait : rank_.waits)
            for (const Dependency &dependency : wait.dependencies) used.insert(dependency.object);
        std::erase_if(rank_.objects, [&](const ObjectState &object) {
            return object.size == 1 && !used.contains(object.id);
        });
    }

    // From what those calls write in any case, so that they pay nothing for it.
    void count_traffic() {
        rank_.traffic += tracked_.ledger.total();
        for (const ObjectState &object : rank_.objects) rank_.traffic += object.entered;
        for (const Slot *slot : tracked_.slots.all()) rank_.traffic += slot->polls().progress;
        tracked_.requests.visit(
            [&](const Request &request) { rank_.traffic += mix(0, request.sequence); });
    }

    void add_held_locks() {
        process_.visit_objects([&](const Object &window) {
            if (window.kind != Kind::window || window.life > objects::Life::released) return;
            for (const objects::Epochs::Lock &lock : window.comm_state->epochs->locks())
                if (lock.held && lock.contended)
                    rank_.locks.push_back(
                        {window.comm_state->id, lock.target, lock.exclusive, lock.granted});
        });
    }

    // The count changes in three more whole captures after a handler has returned; narrow ones may
    // come with no time between. The thread must first drain what has piled up, and its peers must
    // run after that, which one interval cannot show.
    std::uint64_t count_interruptions(Slot &slot) const {
        constexpr std::uint64_t period = 4;
        if (process_.may_be_in_signal_handler(slot)) {
            slot.interruptions = (slot.interruptions / period + 1) * period;
            slot.was_in_handler = true;
        } else if (slot.was_in_handler && is_whole_) {
            slot.interruptions = slot.interruptions + 1;
            slot.was_in_handler = slot.interruptions % period != period - 1;
        }
        return slot.interruptions;
    }

    // Adds up the CPU time of the threads that are not blocked, and says why one might call MPI.
    LimitReason inspect_other_threads() {
        const std::vector<ThreadId> threads = process_.program_threads();
        if (threads.empty()) {
            if (!blocked_.empty() && process_.thread_use(blocked_[0]->thread_id))
                rank_.activity += ++signs_of_life;
            return LimitReason::other_thread;
        }
        std::vector<int> others;
        for (const ThreadId &thread : threads) {
            const auto is_its = [&](const Slot *slot) { return slot->thread_id == thread.tid; };
            if (std::ranges::none_of(blocked_, is_its)) others.push_back(thread.tid);
        }
        if (others.empty()) return LimitReason::none;
        // In a call that does not block, a thread may sleep until the engine wakes it.
        const bool in_call = std::ranges::any_of(tracked_.slots.all(), [&](const Slot *slot) {
            return slot->frame.call != nullptr && std::ranges::count(blocked_, slot) == 0;
        });
        const LimitReason reason =
            in_call ? LimitReason::other_thread : process_.what_could_wake(others);
        for (const int tid : others)
            if (const auto use = process_.thread_use(tid)) rank_.other_cpu_ns += use->cpu_ns;
        return reason;
    }

    // Most ranks outside MPI compute, which a look at the threads that call MPI shows cheaply.
    bool is_dormant(const std::vector<Slot *> &slots) {
        const auto is_awake = [&](const Slot *slot) {
            const auto use =
                slot->thread_id == 0 ? std::nullopt : process_.thread_use(slot->thread_id);
            return use && !use->asleep;
        };
        return std::ranges::none_of(slots, is_awake) &&
               inspect_other_threads() == LimitReason::none;
    }

    void add_other_threads() {
        // Below MPI_THREAD_MULTIPLE no thread may call MPI while another is in it.
        if (!concurrent) return;
        if (const LimitReason reason = inspect_other_threads(); reason != LimitReason::none)
            limit_proof(rank_, LimitScope::threads, reason);
    }

    // False if a thread is stopped.
    bool add_waits() {
        const DependencyReader reader(tracked_, process_, blocked_);
        for (Slot *slot : blocked_) {
            Wait wait = reader.wait_of(*slot);
            const ThreadUse use = process_.thread_use(slot->thread_id).value_or(ThreadUse{});
            if (use.stopped) return false;
            wait.asleep = use.asleep;
            wait.interruptions = count_interruptions(*slot);
            wait.cpu_ns = use.cpu_ns;
            if (reader.does_io(*slot))
                rank_.activity += use.io_bytes + (use.in_disk_wait ? ++signs_of_life : 0);
            rank_.waits.push_back(std::move(wait));
        }
        rank_.posted = reader.posted();
        if (!polling_.threads.empty()) return add_polls(reader);
        add_other_threads();
        return true;
    }

    // False if a thread is stopped.
    bool add_polls(const DependencyReader &reader) {
        limit_proof(rank_, LimitScope::threads, LimitReason::polling);
        for (const PolledSite &polled : polling_.sites) {
            rank_.waits.push_back(reader.wait_of(polled));
            // Engines hand nonblocking I/O to other threads, so nothing here shows its progress.
            if (reader.does_io(polled)) rank_.activity += ++signs_of_life;
        }
        // A loop that also begins messages is getting on, though it neither blocks nor completes
        // any.
        for (const LedgerLine &line : rank_.ledger) rank_.activity += line.sent;
        std::set<int> waiting;
        for (const Slot *slot : blocked_) waiting.insert(slot->thread_id);
        for (const Slot *slot : polling_.threads) {
            waiting.insert(slot->thread_id);
            const ThreadUse use = process_.thread_use(slot->thread_id).value_or(ThreadUse{});
            if (use.stopped) return false;
            rank_.activity += slot->polls().progress;
        }
        // At any thread level, the loop may only be passing the time while other threads compute.
        for (const ThreadId &thread : process_.program_threads())
            if (!waiting.contains(thread.tid))
                rank_.other_cpu_ns += process_.thread_use(thread.tid).value_or(ThreadUse{}).cpu_ns;
        return true;
    }

    const Tracker &tracked_;
    const RankProcess &process_;
    std::vector<Slot *> blocked_;
    bool is_whole_ = true;
    Polling polling_;
    RankState rank_;
};

} // namespace

RankState capture_state(const CaptureOptions &options, const Tracker &tracked,
                        const RankProcess &process) {
    return Capture(tracked, process).state(options);
}

RankState capture_world_objects() {
    return Capture(tracker, ThisProcess()).world_objects();
}

} // namespace exeunt::watch
