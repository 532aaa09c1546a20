// The simulator's ranks, as the watch would see them.
#include "simulator/machine.hpp"
#include "util/hash.hpp"

#include <algorithm>

namespace exeunt::simulator {
namespace {

constexpr std::size_t remembered = 4;

} // namespace

Dependency Machine::dependency_of(const Request &request) const {
    const Op &op = request.op;
    Dependency dependency = {
        .object = op.object, .peer = op.peer, .tag = op.tag, .ordinal = request.ordinal};
    if (op.verb == Verb::send) {
        dependency.kind = DependencyKind::send;
        dependency.certainty = op.synchronous ? Certainty::sure : Certainty::unless_buffered;
    } else if (op.verb == Verb::receive) {
        dependency.kind = request.counted ? DependencyKind::engine : DependencyKind::receive;
        dependency.ordinal = 1;
    } else if (op.verb == Verb::collective) {
        dependency.kind = DependencyKind::collective;
        dependency.sync = op.sync;
    } else if (op.verb == Verb::meet) {
        dependency.kind = DependencyKind::group_collective;
    } else {
        dependency.kind = op.verb == Verb::lock || program_->lazy_locks ? DependencyKind::lock
                                                                        : DependencyKind::engine;
        dependency.exclusive = op.exclusive;
        dependency.granted_only = program_->lazy_locks;
    }
    return dependency;
}

Wait Machine::wait_of(int thread) const {
    const Runner &runner = threads_[thread];
    Wait wait = {.call = "MPI_Wait", .cpu_ns = runner.cpu_ns};
    wait.any_dependency = current(thread).verb == Verb::wait_any;
    for (const int id : runner.awaited) {
        const Request &request = requests_[id];
        Dependency dependency = dependency_of(request);
        if (request.done && dependency.kind != DependencyKind::receive)
            dependency.certainty = Certainty::maybe_done;
        for (const Dependency &earlier : wait.dependencies) {
            if (!wait.any_dependency && dependency.kind == DependencyKind::receive &&
                earlier.kind == dependency.kind && earlier.object == dependency.object &&
                earlier.peer == dependency.peer && earlier.tag == dependency.tag) {
                ++dependency.ordinal;
            }
        }
        wait.dependencies.push_back(dependency);
    }
    return wait;
}

std::vector<ObjectState> Machine::objects_of(int rank) const {
    std::vector<ObjectState> objects;
    for (const CommState &team : program_->teams) {
        if (!std::ranges::binary_search(team.members, rank)) continue;
        ObjectState state = {team.id, team.kind, static_cast<int>(team.members.size())};
        if (team.first_side != 0) state.side = rank < team.first_side ? 1 : 2;
        const auto &entered = ranks_[rank].entered;
        if (const auto calls = entered.find(team.id); calls != entered.end()) {
            state.recent = calls->second;
        }
        for (const CollectiveArgs &call : state.recent) {
            ++state.entered;
            state.freed = call.call == "MPI_Comm_free";
            if (!state.freed)
                state.digest = mix(mix(state.digest, hash_text(call.call)), call.root);
        }
        while (state.recent.size() > remembered) state.recent.erase(state.recent.begin());
        if (!state.freed || !program_->forgets_freed) objects.push_back(state);
    }
    return objects;
}

RankState Machine::capture(int rank) const {
    const Process &process = ranks_[rank];
    RankState state = {.rank = rank, .activity = process.activity};
    for (int thread = 0; thread < static_cast<int>(threads_.size()); ++thread) {
        if (program_->threads[thread].rank != rank || !alive(thread)) continue;
        if (threads_[thread].blocked) {
            state.waits.push_back(wait_of(thread));
        } else {
            state.other_callers = true;
            state.other_cpu_ns += threads_[thread].cpu_ns;
        }
    }
    if (!process.exited && state.waits.empty() && !state.other_callers) return state; // finalized
    state.objects = objects_of(rank);
    state.run_state = process.exited        ? RunState::exited
                      : state.waits.empty() ? RunState::running
                                            : RunState::blocked;
    if (state.run_state == RunState::running) return state;

    state.ledger = process.ledger;
    state.ledger_full = process.ledger_full;
    state.locks = process.locks;
    for (const int id : process.receives) {
        const Op &op = requests_[id].op;
        if (!requests_[id].counted) state.posted.push_back({op.object, op.peer, op.tag});
    }
    return state;
}

bool Machine::counts_are_exact() const {
    const auto overflowed = [](const Process &process) {
        return process.ledger_full ||
               std::ranges::count(process.ledger, no_object, &LedgerLine::object) > 0;
    };
    // A receive that has its message, or that an exited rank posted, still looks as if it waits.
    const auto misleads = [&](const Request &request) {
        return request.op.verb == Verb::receive && !request.counted &&
               (request.matched >= 0 || ranks_[request.rank].exited);
    };
    return !program_->forgets_freed && std::ranges::none_of(ranks_, overflowed) &&
           std::ranges::none_of(requests_, misleads);
}

} // namespace exeunt::simulator
