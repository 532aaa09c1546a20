#include "simulator/machine.hpp"

#include <algorithm>

namespace exeunt::simulator {
namespace {

constexpr std::uint64_t cpu_ns_per_poll = 25'000'000;

bool conflicts(const HeldLock &held, const Op &wanted) {
    return held.granted && (held.exclusive || wanted.exclusive) &&
           (held.target == wanted.peer || held.target == all_targets || wanted.peer == all_targets);
}

bool same(const CollectiveArgs &one, const CollectiveArgs &other) {
    return one.call == other.call && one.root == other.root;
}

} // namespace

Machine::Machine(const Program &program, Caller *caller)
    : program_(&program), caller_(caller), threads_(program.threads.size()), ranks_(program.ranks) {
}

Machine Machine::untracked() const {
    Machine copy = *this;
    copy.caller_ = nullptr;
    return copy;
}

bool Machine::alive(int thread) const {
    const Thread &code = program_->threads[thread];
    return !ranks_[code.rank].exited && threads_[thread].next < code.ops.size();
}

const Op &Machine::current(int thread) const {
    return program_->threads[thread].ops[threads_[thread].next];
}

int Machine::joined_by(int thread) const {
    if (!alive(thread)) return -1;
    const Op &op = current(thread);
    return op.verb == Verb::join && alive(op.peer) ? op.peer : -1;
}

void Machine::step(Dice &dice) {
    const int choice = dice.below(threads_.size() + 1);
    if (choice < static_cast<int>(threads_.size())) {
        // A handler begins only while the clock stands, so that a snapshot has a chance to see it.
        // When it returns, the engine polls at once.
        Runner &runner = threads_[choice];
        if (program_->has_signals && runner.blocked && !clock_runs_ && dice.one_in(4))
            runner.in_handler = !runner.in_handler;
        if (!start(choice)) poll(choice);
    } else if (!in_flight_.empty()) {
        deliver(dice.below(in_flight_.size()));
    }
}

void Machine::run_dry(Dice &dice, bool computing) {
    for (Runner &runner : threads_) runner.in_handler = false;
    for (bool moved = true; moved;) {
        moved = !in_flight_.empty();
        if (moved) deliver(dice.below(in_flight_.size()));
        const int first = dice.below(threads_.size());
        for (std::size_t turn = 0; turn < threads_.size(); ++turn) {
            const int thread = static_cast<int>((first + turn) % threads_.size());
            if ((!computing && start(thread)) || poll(thread)) moved = true;
        }
    }
}

// Messages between two ranks do not overtake each other.
void Machine::deliver(std::size_t index) {
    const Operation &chosen = requests_[in_flight_[index]];
    const auto oldest = std::ranges::find_if(in_flight_, [&](int send) {
        return requests_[send].rank == chosen.rank && requests_[send].op.peer == chosen.op.peer;
    });
    ranks_[chosen.op.peer].unexpected.push_back(*oldest);
    requests_[*oldest].arrived = true;
    for (const int rank : {chosen.rank, chosen.op.peer}) ++ranks_[rank].carried;
    in_flight_.erase(oldest);
    match(chosen.op.peer);
}

// A sender's kernel holds them until the receiver's has acknowledged them.
bool Machine::has_bytes_under_way(int rank) const {
    return std::ranges::any_of(in_flight_, [&](int send) { return requests_[send].rank == rank; });
}

void Machine::match(int rank) {
    Process &process = ranks_[rank];
    if (process.exited) return;
    for (const int posted : process.receives) {
        Operation &receive = requests_[posted];
        if (receive.matched >= 0 || receive.cancelled) continue;
        const auto send = std::ranges::find_if(process.unexpected, [&](int id) {
            const Operation &message = requests_[id];
            return message.op.object == receive.op.object &&
                   (receive.op.peer == any_rank || receive.op.peer == message.rank) &&
                   (receive.op.tag == any_tag || receive.op.tag == message.op.tag);
        });
        if (send == process.unexpected.end()) continue;
        receive.matched = *send;
        requests_[*send].matched = posted;
        process.unexpected.erase(send);
    }
}

ReceiveStatus Machine::status_of(int request) const {
    const Operation &receive = requests_[request];
    if (receive.matched < 0) return {receive.cancelled};
    return {false, requests_[receive.matched].rank, requests_[receive.matched].op.tag};
}

// It succeeds for a message that has not been matched, unless that is still travelling.
void Machine::cancel(int request) {
    Operation &one = requests_[request];
    if (one.op.verb == Verb::send)
        one.cancelled = std::erase(ranks_[one.op.peer].unexpected, request) > 0;
    if (one.op.verb == Verb::receive) one.cancelled = one.matched < 0;
}

int Machine::begin(int rank, const Op &op) {
    const int id = static_cast<int>(requests_.size());
    requests_.push_back({op, rank});
    Process &process = ranks_[rank];
    if (op.verb == Verb::send || op.verb == Verb::notify) {
        in_flight_.push_back(id);
        // Beside a dead rank, proofs take a node's shared memory to have no delay.
        if (program_->exits_are_deaths && !program_->has_network) deliver(0);
    } else if (op.verb == Verb::receive) {
        process.receives.push_back(id);
        match(rank);
    } else if (op.verb == Verb::collective || op.verb == Verb::free) {
        process.entered[op.object].push_back(
            {op.verb == Verb::free ? "MPI_Comm_free" : op.call, op.peer});
        requests_[id].ordinal = process.entered[op.object].size();
    } else if (op.verb == Verb::group_collective) {
        met_.insert({rank, op.object});
    }
    return id;
}

// Returns the requests that the call makes or is given.
std::vector<int> Machine::take_effect(int thread, const Op &op) {
    Runner &runner = threads_[thread];
    const int rank = program_->threads[thread].rank;
    if (op.fails || op.verb == Verb::compute || op.verb == Verb::join) return {};
    if (op.verb == Verb::wait_all || op.verb == Verb::wait_any)
        return runner.awaited = runner.outstanding;
    if (op.verb == Verb::cancel || op.verb == Verb::free_request) {
        if (runner.outstanding.empty()) return {};
        const int newest = runner.outstanding.back();
        if (requests_[newest].op.verb == Verb::collective) return {};
        if (op.verb == Verb::cancel)
            cancel(newest);
        else
            runner.outstanding.pop_back();
        return {newest};
    }
    if (op.verb == Verb::lock && program_->lazy_locks) {
        ranks_[rank].locks.push_back({op.object, op.peer, op.exclusive, false});
        return {};
    }
    const int id = begin(rank, op);
    if (op.verb != Verb::free && op.verb != Verb::notify)
        (op.blocking ? runner.awaited : runner.outstanding).push_back(id);
    return {id};
}

bool Machine::start(int thread) {
    Runner &runner = threads_[thread];
    if (!alive(thread) || runner.blocked || joined_by(thread) >= 0) return false;
    ++runner.cpu_ns;
    Process &process = ranks_[program_->threads[thread].rank];
    Op op = current(thread);
    if (op.verb == Verb::lock || op.verb == Verb::flush || op.verb == Verb::unlock)
        op.fails = (op.verb == Verb::lock) ==
                   (std::ranges::count(process.locks, op.peer, &HeldLock::target) > 0);
    ++process.steps;
    process.exited = op.verb == Verb::exit;
    if (process.exited) return true;
    any_mishap_ = any_mishap_ || op.fails || op.verb == Verb::cancel;
    runner.awaited.clear();
    const std::vector<int> requests = take_effect(thread, op);
    runner.blocked = !runner.awaited.empty();
    if (caller_ != nullptr) caller_->begin_call(thread, op, requests);
    if (!runner.blocked) advance(thread);
    return true;
}

void Machine::advance(int thread) {
    ++threads_[thread].next;
    if (caller_ != nullptr && !alive(thread)) caller_->end_thread(thread);
}

bool Machine::collective_completes(const Operation &request) const {
    const Op &op = request.op;
    return std::ranges::all_of(program_->group(op.object).members, [&](int member) {
        const bool is_source = op.sync == SyncKind::root && member == op.peer;
        if (op.eager && !is_source && (op.tag >> member & 1) == 0) return true;
        const auto calls = ranks_[member].entered.find(op.object);
        return calls != ranks_[member].entered.end() && calls->second.size() >= request.ordinal &&
               same(calls->second[request.ordinal - 1], {op.call, op.peer});
    });
}

bool Machine::completes(const Operation &request) const {
    const Op &op = request.op;
    if (request.cancelled) return true;
    // The buffers of a receiver that is in a signal handler may be full.
    if (op.verb == Verb::send)
        return (op.eager && !threads_[op.peer].in_handler &&
                (request.arrived || !program_->has_network || op.peer == request.rank)) ||
               request.matched >= 0;
    if (op.verb == Verb::receive) return request.matched >= 0;
    if (op.verb == Verb::collective) return collective_completes(request);
    if (op.verb == Verb::group_collective) return met_.contains({op.peer, op.object});
    if (op.verb != Verb::lock && !program_->lazy_locks) return true;
    for (int other = 0; other < program_->ranks; ++other) {
        const auto in_the_way = [&](const HeldLock &held) { return conflicts(held, op); };
        if (other != request.rank && std::ranges::any_of(ranks_[other].locks, in_the_way)) {
            return false;
        }
    }
    return true;
}

bool Machine::poll(int thread) {
    Runner &runner = threads_[thread];
    if (!alive(thread) || joined_by(thread) >= 0) return false;
    if (clock_runs_) runner.cpu_ns += cpu_ns_per_poll;
    if (!runner.blocked || runner.in_handler) return false;
    bool any_newly_done = false;
    for (const int id : runner.awaited) {
        if (requests_[id].done || !completes(requests_[id])) continue;
        requests_[id].done = any_newly_done = true;
    }
    const Op &op = current(thread);
    // The lock is free for others before the call returns.
    if (op.verb == Verb::unlock && any_newly_done) {
        std::erase_if(ranks_[program_->threads[thread].rank].locks,
                      [&](const HeldLock &held) { return held.target == op.peer; });
        return true;
    }
    const auto has_ended = [&](int id) { return requests_[id].done; };
    if (const auto done = std::ranges::find_if(runner.awaited, has_ended);
        op.verb == Verb::wait_any && done != runner.awaited.end())
        runner.awaited = {*done};
    if (std::ranges::all_of(runner.awaited, has_ended)) {
        leave(thread);
        return true;
    }
    if (any_newly_done && caller_ != nullptr) caller_->engine_returns(thread);
    return any_newly_done;
}

void Machine::leave(int thread) {
    Runner &runner = threads_[thread];
    Process &process = ranks_[program_->threads[thread].rank];
    for (const int id : runner.awaited) {
        std::erase(runner.outstanding, id);
        requests_[id].collected = true;
    }
    const Op &op = current(thread);
    const auto is_this = [&](const HeldLock &held) {
        return held.target == op.peer && held.exclusive == op.exclusive;
    };
    if (op.verb == Verb::lock) process.locks.push_back({op.object, op.peer, op.exclusive, true});

    for (HeldLock &held : process.locks) {
        if (op.verb == Verb::flush && is_this(held)) held.granted = true;
    }
    runner.blocked = false;
    ++process.steps;
    if (caller_ != nullptr) caller_->engine_returns(thread);
    advance(thread);
}

bool Machine::is_provable() const {
    // A receive that has its message, or that an exited rank posted, still looks as if it waits.

    const auto misleads = [&](const Operation &request) {
        // No rank knows when a lazy engine has granted or released a lock.
        if (request.op.verb == Verb::flush || request.op.verb == Verb::unlock)
            return !request.collected;
        return request.op.verb == Verb::receive && !request.collected &&
               (request.matched >= 0 || ranks_[request.rank].exited);
    };
    const auto is_unpolled = [&](const Runner &runner) {
        return !program_->polls_waitall && runner.blocked && runner.awaited.size() > 1;
    };

    return !any_mishap_ && !program_->forgets_freed && std::ssize(threads_) == program_->ranks &&
           static_cast<int>(program_->shared_lines) >= program_->ranks &&
           std::ranges::none_of(threads_, is_unpolled) && std::ranges::none_of(requests_, misleads);
}

bool Machine::calls_differ() const {
    std::map<std::pair<ObjectId, std::size_t>, CollectiveArgs> first;
    for (const Process &process : ranks_) {
        for (const auto &[object, calls] : process.entered) {
            for (std::size_t i = 0; i < calls.size(); ++i) {
                if (!same(first.try_emplace({object, i}, calls[i]).first->second, calls[i])) {
                    return true;
                }
            }
        }
    }
    return false;
}

} // namespace exeunt::simulator
