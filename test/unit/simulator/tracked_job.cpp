#include "simulator/tracked_job.hpp"

#include "objects/lock_rules.hpp"
#include "util/scope.hpp"
#include "watch/track/collective_rules.hpp"
#include "watch/track/message_rules.hpp"
#include "watch/track/request_rules.hpp"

#include <algorithm>

namespace exeunt::simulator {
namespace {

const CallInfo &info_of(CallName call) {
    static std::map<CallName, CallInfo> known;
    return known.try_emplace(call, call).first->second;
}

// The kernel numbers threads from 1.
int tid_of(int thread) {
    return thread + 1;
}

} // namespace

// One call, which does what the wrappers in pmpi/ do. A request's handle is the machine's number.
class TrackedJob::Call {
public:
    Call(TrackedJob &job, int thread, const Op &op, std::vector<int> requests)
        : job_(job), thread_(thread), op_(op), requests_(std::move(requests)),
          rank_(job.ranks_[job.program_.threads[thread].rank]), tracker_(rank_.tracker),
          slot_(*job.slots_[thread]) {}

    void operator()() {
        const ScopeExit leave([this] { slot_.frame.call = nullptr; });
        slot_.frame.call = &info_of(op_.call.empty() ? "MPI_Other" : op_.call);
        switch (op_.verb) {
        case Verb::send:
            return send();
        case Verb::notify:
            return static_cast<void>(tracker_.ledger.count_sent(envelope()));
        case Verb::receive:
            return receive();
        case Verb::collective:
            return collective();
        case Verb::free:
            return free_object();
        case Verb::wait_all:
        case Verb::wait_any:
            return wait();
        case Verb::free_request:
        case Verb::cancel:
            return abandon();
        case Verb::lock:
        case Verb::flush:
        case Verb::unlock:
            return passive_target();
        case Verb::group_collective:
            return static_cast<void>(
                block_in_group_collective(slot_, engine(), op_.object, {op_.peer}));
        case Verb::compute:
        case Verb::join:
        case Verb::exit:
            return;
        }
    }

private:
    [[nodiscard]] Envelope envelope() const { return {op_.object, op_.peer, op_.tag}; }
    objects::CommState &comm_state() { return *rank_.objects.at(op_.object).comm_state; }

    std::function<int()> engine(bool blocks = true) {
        return [this, blocks] {
            if (blocks && !op_.fails) job_.fibers_[thread_].suspend();
            return op_.fails ? 1 : 0;
        };
    }
    std::function<Request *(int)> record(Ledger::Line *line = nullptr) {
        return [this, line](int error) {
            return error != 0 ? nullptr
                              : &tracker_.requests.add(requests_[0], slot_.site(), false, line);
        };
    }

    void send() {
        const SendMode mode = op_.synchronous ? SendMode::synchronous : SendMode::standard;
        if (op_.blocking)
            block_in_send(tracker_, slot_, engine(), mode, envelope(), 0);
        else
            begin_send(tracker_, engine(false), record(), mode, envelope(),
                       tracker_.ledger.count_sent(envelope()), 0);
    }

    void receive() {
        Ledger::Line *line = envelope().is_exact() ? tracker_.ledger.line(envelope()) : nullptr;
        const auto count = [&] {
            const ReceiveStatus status = job_.machine_.status_of(requests_[0]);
            tracker_.ledger.count_received({op_.object, status.source, status.tag});
        };
        if (op_.blocking)
            block_in_receive(tracker_, slot_, engine(), envelope(), count);
        else
            begin_receive(tracker_, engine(false), record(line), envelope());
    }

    void collective() {
        const PreparedCollective prepared(op_.object,
                                          op_.object == finalize_barrier_id ? tracker_.finalize_log
                                                                            : comm_state().log,
                                          {slot_.frame.call, op_.peer}, {.sync = op_.sync},
                                          op_.sync == SyncKind::root ? op_.peer : any_rank);
        if (op_.blocking)
            block_in_collective(slot_, engine(), prepared);
        else
            begin_collective(slot_, engine(false), record(), prepared);
    }

    void free_object() {
        comm_state().log.enter_free(info_of("MPI_Comm_free"), nullptr);
        rank_.objects.at(op_.object).life = objects::Life::freed;
    }

    void wait() {
        if (requests_.empty()) return;
        const AwaitedHandles::Scope<int> awaited(slot_.awaited, requests_, Request::no_handle,
                                                 tracker_.requests.started());
        const std::vector<const Request *> records = awaited_requests(tracker_, slot_);
        const bool any = op_.verb == Verb::wait_any;
        const auto is_done = [&](int handle) { return job_.machine_.is_done(handle); };
        const auto until = [&](const auto &has_ended) {
            return [this, has_ended] {
                do engine()();
                while (!has_ended());
            };
        };
        for (const Request *request : records) {
            const int handle = static_cast<int>(request->handle);
            if (!any && job_.program_.polls_waitall && is_polled_alone(*request, records.size()) &&
                !is_done(handle))
                block_on_one_of_all(slot_, *request, until([&] { return is_done(handle); }));
        }
        const auto has_returned = [&] { return !job_.machine_.is_blocked(thread_); };
        if (!has_returned())
            block(slot_, until(has_returned), any ? Waiting::any_request : Waiting::all_requests);
        for (const int handle : job_.machine_.completed_by(thread_)) {
            if (Request *request =
                    tracker_.requests.complete_if_plain(handle, slot_.awaited.started()))
                complete_request(tracker_, *request,
                                 needs_status(*request)
                                     ? std::optional(job_.machine_.status_of(handle))
                                     : std::nullopt);
        }
    }

    void abandon() {
        for (const int handle : requests_) {
            if (op_.verb == Verb::cancel)
                cancel_request(tracker_, handle);
            else
                free_request(tracker_, *tracker_.requests.claim(handle));
        }
    }

    void passive_target() {
        const objects::CommState &window = comm_state();
        const bool lazy = job_.program_.lazy_locks;
        const auto lock = window.epochs->lock_on(op_.peer);
        if (op_.verb == Verb::lock) {
            take_lock(
                slot_, engine(!lazy), window,
                {.target = op_.peer, .exclusive = op_.exclusive, .granted = !lazy, .site = {}});
        } else if (op_.verb == Verb::unlock) {
            release_lock(slot_, engine(), window, op_.peer);
        } else if (lock) {
            block_for_lock(slot_, engine(), window, *lock, objects::LockCall::flush);
        }
    }

    TrackedJob &job_;
    int thread_;
    Op op_;
    std::vector<int> requests_;
    Rank &rank_;
    Tracker &tracker_;
    Slot &slot_;
};

TrackedJob::Rank::Rank(const Program &of_program, const Machine &on_machine, int rank)
    : program(of_program), machine(on_machine), number(rank), lines(program.ledger_lines),
      shared_lines(program.shared_lines) {
    for (const Group &group : program.groups) {
        if (group.id == finalize_barrier_id || !std::ranges::binary_search(group.members, rank))
            continue;
        objects::Object &object = objects[group.id];
        object.kind = group.kind;
        object.life = objects::Life::live;
        object.comm_state = std::make_unique<objects::CommState>(
            objects::Membership{group.id, rank, static_cast<int>(group.members.size())});
        if (group.first_side != 0) object.comm_state->side = rank < group.first_side ? 1 : 2;
        object.comm_state->epochs = std::make_unique<objects::Epochs>();
    }
}

void TrackedJob::Rank::visit_objects(
    const std::function<void(const objects::Object &)> &visit) const {
    for (const auto &[id, object] : objects)
        if (object.is_live() || !program.forgets_freed) visit(object);
}

std::vector<ThreadId> TrackedJob::Rank::program_threads() const {
    std::vector<ThreadId> threads;
    for (int thread = 0; thread < std::ssize(program.threads); ++thread)
        if (program.threads[thread].rank == number && machine.alive(thread))
            threads.push_back({tid_of(thread)});
    return threads;
}

std::optional<ThreadUse> TrackedJob::Rank::thread_use(int tid) const {
    return ThreadUse{.asleep = machine.joined_by(tid - 1) >= 0, .cpu_ns = machine.cpu_ns(tid - 1)};
}

bool TrackedJob::Rank::may_be_in_signal_handler(const Slot &slot) const {
    return machine.is_in_handler(slot.thread_id - 1);
}

LimitReason TrackedJob::Rank::what_could_wake(std::span<const int> threads) const {
    const auto sleeps = [&](int tid) { return machine.joined_by(tid - 1) >= 0; };
    return std::ranges::all_of(threads, sleeps) ? LimitReason::none : LimitReason::other_thread;
}

bool TrackedJob::Rank::holds_up_finalize(int tid) const {
    return tid == tid_of(number) || tid == tid_of(machine.joined_by(number));
}

NetworkUse TrackedJob::Rank::network_use() const {
    return {machine.has_bytes_under_way(number) ? LimitReason::network_busy : LimitReason::none,
            machine.messages_carried(number)};
}

TrackedJob::TrackedJob(const Program &program, const Machine &machine)
    : program_(program), machine_(machine), fibers_(program.threads.size()) {
    for (int rank = 0; rank < program.ranks; ++rank) ranks_.emplace_back(program, machine, rank);
    for (int thread = 0; thread < std::ssize(program.threads); ++thread)
        slots_.push_back(&ranks_[program.threads[thread].rank].tracker.slots.take(tid_of(thread)));
    this_slot = nullptr;
}

void TrackedJob::switch_to(int thread) {
    concurrent = ranks_[program_.threads[thread].rank].tracker.slots.count() > 1;
    this_slot = slots_[thread];
}

void TrackedJob::begin_call(int thread, const Op &op, const std::vector<int> &requests) {
    switch_to(thread);
    fibers_[thread].start(Call(*this, thread, op, requests));
}

void TrackedJob::engine_returns(int thread) {
    switch_to(thread);
    fibers_[thread].resume();
}

void TrackedJob::end_thread(int thread) {
    ranks_[program_.threads[thread].rank].tracker.slots.give_back(*slots_[thread]);
}

RankState TrackedJob::capture(int rank) {
    switch_to(rank);
    const bool exited = machine_.has_exited(rank);
    if (!exited && ranks_[rank].program_threads().empty()) return {.rank = rank}; // finalized
    // A death counts only once what the rank sent has arrived.
    if (exited && program_.exits_are_deaths)
        return machine_.has_bytes_under_way(rank)
                   ? RankState{.rank = rank}
                   : RankState{.rank = rank, .run_state = RunState::exited, .died = true};
    // Only with a session may a second thread go on while the first finalizes.
    const bool has_session = ranks_[rank].program_threads().size() > 1 &&
                             machine_.ops_done(rank) + 1 >= program_.threads[rank].ops.size();
    RankState state = capture_state({exited, program_.ranks, has_session, program_.has_network},
                                    ranks_[rank].tracker, ranks_[rank]);
    state.rank = rank;
    if (exited) state.run_state = RunState::exited;
    return state;
}

} // namespace exeunt::simulator
