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

Machine::Machine(const Program &program)
    : program_(&program), threads_(program.threads.size()), ranks_(program.ranks) {}

bool Machine::alive(int thread) const {
    const Thread &code = program_->threads[thread];
    return !ranks_[code.rank].exited && threads_[thread].next < code.ops.size();
}

const Op &Machine::current(int thread) const {
    return program_->threads[thread].ops[threads_[thread].next];
}

void Machine::step(Dice &dice) {
    const int choice = dice.below(threads_.size() + 1);
    if (choice < static_cast<int>(threads_.size())) {
        if (!start(choice)) poll(choice);
    } else if (!in_flight_.empty()) {
        deliver(dice.below(in_flight_.size()));
    }
}

void Machine::run_dry(Dice &dice, bool computing) {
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
    const Request &chosen = requests_[in_flight_[index]];
    const auto oldest = std::ranges::find_if(in_flight_, [&](int send) {
        return requests_[send].rank == chosen.rank && requests_[send].op.peer == chosen.op.peer;
    });
    ranks_[chosen.op.peer].unexpected.push_back(*oldest);
    in_flight_.erase(oldest);
    match(chosen.op.peer);
}

void Machine::match(int rank) {
    Process &process = ranks_[rank];
    if (process.exited) return;
    for (const int posted : process.receives) {
        Request &receive = requests_[posted];
        if (receive.matched >= 0) continue;
        const auto send = std::ranges::find_if(process.unexpected, [&](int id) {
            const Request &message = requests_[id];
            return message.op.object == receive.op.object &&
                   (receive.op.peer == any_rank || receive.op.peer == message.rank) &&
                   (receive.op.tag == any_tag || receive.op.tag == message.op.tag);
        });
        if (send == process.unexpected.end()) continue;
        receive.matched = *send;
        requests_[*send].matched = posted;
        process.unexpected.erase(send);
        if (program_->counts_at_match) count_receive(receive);
    }
}

LedgerLine *Machine::line(int rank, ObjectId object, int peer, int tag) {
    std::vector<LedgerLine> &ledger = ranks_[rank].ledger;
    const auto find_or_add = [&](const LedgerLine &key, std::size_t room) -> LedgerLine * {
        for (LedgerLine &old : ledger) {
            if (old.object == key.object && old.peer == key.peer && old.tag == key.tag) return &old;
            if ((old.object == no_object) == (key.object == no_object)) --room;
        }
        return room > 0 ? &ledger.emplace_back(key) : nullptr;
    };
    if (LedgerLine *own = find_or_add({object, peer, tag}, program_->ledger_lines)) return own;
    LedgerLine *shared = find_or_add({no_object, peer, 0}, program_->catch_all_lines);
    if (shared == nullptr) ranks_[rank].ledger_full = true;
    return shared;
}

void Machine::count_receive(Request &receive) {
    if (receive.counted) return;
    receive.counted = true;
    const Request &send = requests_[receive.matched];
    if (LedgerLine *found = line(receive.rank, send.op.object, send.rank, send.op.tag)) {
        ++found->received;
    }
}

int Machine::begin(int rank, const Op &op) {
    const int id = static_cast<int>(requests_.size());
    requests_.push_back({op, rank});
    Process &process = ranks_[rank];
    if (op.verb == Verb::send || op.verb == Verb::notify) {
        in_flight_.push_back(id);
        if (LedgerLine *found = line(rank, op.object, op.peer, op.tag)) {
            ++found->sent;
            requests_[id].ordinal = found->object != no_object ? found->sent : 0;
        }
    } else if (op.verb == Verb::receive) {
        process.receives.push_back(id);
        match(rank);
    } else if (op.verb == Verb::collective || op.verb == Verb::free) {
        process.entered[op.object].push_back(
            {op.verb == Verb::free ? "MPI_Comm_free" : op.call, op.peer});
        requests_[id].ordinal = process.entered[op.object].size();
    } else if (op.verb == Verb::meet) {
        met_.insert({rank, op.object});
    }
    return id;
}

bool Machine::start(int thread) {
    Runner &runner = threads_[thread];
    if (!alive(thread) || runner.blocked) return false;
    const int rank = program_->threads[thread].rank;
    const Op &op = current(thread);
    ++ranks_[rank].activity;
    runner.awaited.clear();
    if (op.verb == Verb::exit) {
        ranks_[rank].exited = true;
        return true;
    }
    if (op.verb == Verb::wait_all || op.verb == Verb::wait_any) {
        runner.awaited = runner.outstanding;
    } else if (op.verb == Verb::lock && program_->lazy_locks) {
        ranks_[rank].locks.push_back({op.object, op.peer, op.exclusive, false});
    } else if (op.verb == Verb::free || op.verb == Verb::notify) {
        begin(rank, op);
    } else if (op.verb != Verb::compute) {
        (op.blocking ? runner.awaited : runner.outstanding).push_back(begin(rank, op));
    }
    runner.blocked = !runner.awaited.empty();
    if (!runner.blocked) ++runner.next;
    return true;
}

bool Machine::collective_completes(const Request &request) const {
    const Op &op = request.op;
    return std::ranges::all_of(program_->team(op.object).members, [&](int member) {
        const bool is_source = op.sync == SyncKind::root && member == op.peer;
        if (op.eager && !is_source && (op.tag >> member & 1) == 0) return true;
        const auto calls = ranks_[member].entered.find(op.object);
        return calls != ranks_[member].entered.end() && calls->second.size() >= request.ordinal &&
               same(calls->second[request.ordinal - 1], {op.call, op.peer});
    });
}

bool Machine::completes(const Request &request) const {
    const Op &op = request.op;
    if (op.verb == Verb::send) return op.eager || request.matched >= 0;
    if (op.verb == Verb::receive) return request.matched >= 0;
    if (op.verb == Verb::collective) return collective_completes(request);
    if (op.verb == Verb::meet) return met_.contains({op.peer, op.object});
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
    if (!alive(thread)) return false;
    if (clock_runs_) runner.cpu_ns += cpu_ns_per_poll;
    if (!runner.blocked) return false;
    for (const int id : runner.awaited) {
        requests_[id].done = requests_[id].done || completes(requests_[id]);
    }
    const auto is_done = [&](int id) { return requests_[id].done; };
    if (current(thread).verb == Verb::wait_any) {
        const auto done = std::ranges::find_if(runner.awaited, is_done);
        if (done == runner.awaited.end()) return false;
        runner.awaited = {*done};
    }
    if (!std::ranges::all_of(runner.awaited, is_done)) return false;
    leave(thread);
    return true;
}

void Machine::leave(int thread) {
    Runner &runner = threads_[thread];
    Process &process = ranks_[program_->threads[thread].rank];
    for (const int id : runner.awaited) {
        std::erase(runner.outstanding, id);
        if (requests_[id].op.verb == Verb::receive) count_receive(requests_[id]);
    }
    const Op &op = current(thread);
    const auto is_this = [&](const HeldLock &held) {
        return held.target == op.peer && held.exclusive == op.exclusive;
    };
    if (op.verb == Verb::lock) process.locks.push_back({op.object, op.peer, op.exclusive, true});
    if (op.verb == Verb::unlock) std::erase_if(process.locks, is_this);
    for (HeldLock &held : process.locks) {
        if (op.verb == Verb::flush && is_this(held)) held.granted = true;
    }
    runner.blocked = false;
    ++runner.next;
    ++process.activity;
    ++process.returns;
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
