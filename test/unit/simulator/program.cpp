#include "simulator/program.hpp"

#include <algorithm>

namespace exeunt::simulator {
namespace {

constexpr ObjectId window_id = 3;
constexpr ObjectId intercomm_id = 4;
constexpr ObjectId first_subcomm_id = 5;
constexpr int choices = 16; // of action
constexpr ObjectId first_group_key = 1000;

// It appends each action to all of its ranks at once, so that a program can hang only by a
// planted fault, a wildcard or a lock that is held across other calls.
class Writer {
public:
    explicit Writer(Dice &dice) : dice_(dice) {}

    Program write() {
        choose_engine();
        choose_groups();
        for (int actions = 2 + dice_.below(14); actions > 0; --actions) add_action();
        for (Thread &thread : program_.threads) thread.ops.push_back({Verb::wait_all});
        for (ObjectId id = first_subcomm_id; id <= program_.groups.size(); ++id) {
            for (const int rank : program_.group(id).members) add(rank, {Verb::free, id});
        }
        for (int faults = dice_.below(4) - 1; faults > 0; --faults) plant_fault();
        add_joins();
        for (int rank = 0; rank < program_.ranks; ++rank) {
            add(rank,
                {.verb = Verb::collective, .object = finalize_barrier_id, .call = "MPI_Finalize"});
        }
        return program_;
    }

private:
    void add(int thread, const Op &op) { program_.threads[thread].ops.push_back(op); }
    bool eager() { return !program_.strict_engine && dice_.one_in(2); }

    void add_joins() {
        Dice dice = dice_; // a copy, so that a seed gives the same calls with or without joins
        const int last = static_cast<int>(program_.threads.size()) - 1;
        if (last == program_.ranks && dice.one_in(2))
            add(program_.threads[last].rank, {.verb = Verb::join, .peer = last});
        if (!dice.one_in(16)) return;
        const int thread = dice.below(program_.threads.size());
        std::vector<Op> &ops = program_.threads[thread].ops;
        ops.insert(ops.begin() + dice.below(std::max<std::size_t>(ops.size(), 1)),
                   {.verb = Verb::join, .peer = thread});
    }

    void choose_engine() {
        program_.strict_engine = dice_.one_in(3);
        program_.lazy_locks = dice_.one_in(2);
        program_.polls_waitall = !dice_.one_in(4);
        program_.has_signals = dice_.one_in(4);
        program_.forgets_freed = dice_.one_in(8);
        program_.ledger_lines = dice_.one_in(3) ? 1U << dice_.below(3) : 64;
        program_.shared_lines = dice_.one_in(6) ? 1U << dice_.below(2) : 8;
    }

    void choose_groups() {
        program_.ranks = 2 + dice_.below(5);
        std::vector<int> all;
        for (int rank = 0; rank < program_.ranks; ++rank) {
            all.push_back(rank);
            program_.threads.push_back({rank});
        }
        if (dice_.one_in(4)) program_.threads.push_back({dice_.pick(all)});
        program_.groups = {{world_id, Kind::comm, all},
                           {finalize_barrier_id, Kind::comm, all},
                           {window_id, Kind::window, all},
                           {intercomm_id, Kind::comm, all, 1 + dice_.below(all.size() - 1)}};
        for (ObjectId id = first_subcomm_id; id < first_subcomm_id + 2; ++id) {
            std::vector<int> some = all;
            const int kept = dice_.pick(all);
            std::erase_if(some, [&](int rank) { return rank != kept && dice_.one_in(2); });
            program_.groups.push_back({id, Kind::comm, some});
        }
    }

    const Group &intracomm() {
        return program_.group(dice_.one_in(2) ? world_id : first_subcomm_id + dice_.below(2));
    }

    // A second thread uses only the world, which nobody frees.
    int thread_of(int rank, ObjectId object) {
        const int last = static_cast<int>(program_.threads.size()) - 1;
        const bool second = object == world_id && program_.threads[last].rank == rank;
        return second && dice_.one_in(2) ? last : rank;
    }

    void add_action() {
        const int rank = dice_.below(program_.ranks);
        const int other = (rank + 1 + dice_.below(program_.ranks - 1)) % program_.ranks;
        const int choice = dice_.one_in(2) ? favourite_ : dice_.below(choices);
        if (choice < 6) return add_message();
        if (choice < 7) return add_early_broadcast(rank);
        if (choice < 10) return add_collective();
        if (choice < 12) return add_passive_epoch(rank);
        if (choice < 13) return add_active_epoch(rank, other);
        if (choice < 14) return add_race(rank, other);
        if (choice < 15) return add(rank, {dice_.one_in(2) ? Verb::compute : Verb::wait_all});
        const ObjectId key = first_group_key + ++group_collectives_;
        add(rank, {Verb::group_collective, key, other});
        add(other, {Verb::group_collective, key, rank});
    }

    // One of two requests can finish only after the other has.
    void add_race(int rank, int other) {
        constexpr int tag = 7;
        const int third = dice_.below(program_.ranks);
        add(rank, {Verb::receive, world_id, other, tag, false});
        add(rank, {Verb::receive, world_id, third, tag + 1, false});
        add(third, {Verb::send, world_id, rank, tag + 1, false});
        add(rank, {Verb::wait_any});
        add(rank, {Verb::send, world_id, other, tag, false});
        add(other, {Verb::receive, world_id, rank, tag});
        add(other, {Verb::send, world_id, rank, tag});
    }

    // A call may fail and be made again. A request may be cancelled or freed.
    void add_with_mishaps(int thread, Op op) {
        if (has_mishaps_ && op.verb != Verb::receive && dice_.one_in(20)) {
            op.fails = true;
            add(thread, op);
            op.fails = false;
        }
        add(thread, op);
        if (!has_mishaps_ || op.blocking || op.verb == Verb::collective) return;
        if (dice_.one_in(5)) add(thread, {Verb::cancel});
        if (dice_.one_in(3)) add(thread, {Verb::free_request});
    }

    void add_message() {
        const Group &group = dice_.one_in(6) ? program_.group(intercomm_id) : intracomm();
        int from = dice_.pick(group.members);
        int to = dice_.pick(group.members);
        if (group.first_side != 0) {
            from = dice_.below(group.first_side);
            to = group.first_side + dice_.below(program_.ranks - group.first_side);
            if (dice_.one_in(2)) std::swap(from, to);
        }
        const int tag = dice_.below(3);
        Op send = {Verb::send, group.id, to, tag, from != to && !dice_.one_in(3), dice_.one_in(4)};
        send.eager = !send.synchronous && eager();
        add_with_mishaps(thread_of(from, group.id), send);
        add_with_mishaps(thread_of(to, group.id),
                         {Verb::receive, group.id, dice_.one_in(5) ? any_rank : from,
                          dice_.one_in(5) ? any_tag : tag, !dice_.one_in(3)});
    }

    void choose_call(Op &op) {
        const int choice = dice_.below(4);
        op.sync = choice < 2 ? SyncKind::everyone : choice == 2 ? SyncKind::root : SyncKind::loose;
        op.call = std::vector{"MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce"}[choice];
        op.peer = choice < 2 ? no_root : dice_.pick(program_.group(op.object).members);
    }

    void add_collective() {
        const Group &group = intracomm();
        Op op = {.verb = Verb::collective, .object = group.id, .blocking = !dice_.one_in(4)};
        choose_call(op);
        for (const int rank : group.members) {
            op.tag = dice_.below(1 << program_.ranks); // whom it needs if it leaves early
            op.eager = op.sync != SyncKind::everyone && eager();
            add_with_mishaps(rank, op);
        }
    }

    // One member's broadcast is over while it still waits for `outsider`. The rest wait for it, and
    // all but the root enter the broadcast only afterwards.
    void add_early_broadcast(int outsider) {
        const Group &group = program_.group(first_subcomm_id + dice_.below(2));
        if (program_.strict_engine || group.members.size() < 3) return;
        const int root = group.members[0];
        const int early = group.members[1];
        const Op broadcast = {.verb = Verb::collective,
                              .object = group.id,
                              .peer = root,
                              .blocking = false,
                              .eager = true,
                              .call = "MPI_Bcast",
                              .sync = SyncKind::root};
        add(outsider, {Verb::compute});
        add(outsider, {Verb::send, world_id, early, 0, false});
        add(early, broadcast);
        add(early, {Verb::receive, world_id, outsider, 0, false});
        add(early, {Verb::wait_all});
        for (const int member : group.members) {
            if (member == early) continue;
            if (member == root) add(root, broadcast);
            add(early, {Verb::send, world_id, member, 0, false});
            add(member, {Verb::receive, world_id, early});
            if (member != root) add(member, broadcast);
        }
    }

    // Another action inside the epoch is what lets locks take part in a cycle.
    void add_passive_epoch(int rank) {
        if (in_epoch_ == rank) return;
        Op op = {Verb::lock, window_id, dice_.one_in(4) ? all_targets : dice_.below(2)};
        op.exclusive = op.peer != all_targets && !dice_.one_in(3);
        add(rank, op);
        op.verb = Verb::flush;
        if (dice_.one_in(2)) add(rank, op);
        if (in_epoch_ == any_rank) {
            in_epoch_ = rank;
            for (int actions = dice_.below(4); actions > 0; --actions) add_action();
            if (const int other = dice_.below(program_.ranks); other != rank && dice_.one_in(2)) {
                add_passive_epoch(other);
                add(other, {Verb::send, world_id, rank});
                add(rank, {Verb::receive, world_id, other});
            }
            in_epoch_ = any_rank;
        }
        op.verb = Verb::unlock;
        add(rank, op);
    }

    void add_active_epoch(int origin, int target) {
        add(target, {Verb::notify, window_id, origin, post_tag});
        add(origin, {Verb::receive, window_id, target, post_tag});
        add(origin, {Verb::notify, window_id, target, complete_tag});
        add(target, {Verb::receive, window_id, origin, complete_tag});
    }

    void plant_fault() {
        std::vector<Op> &ops = program_.threads[dice_.below(program_.ranks)].ops;
        if (ops.empty()) return;
        const auto op = ops.begin() + dice_.below(ops.size());
        const int choice = dice_.below(6);
        if (choice == 0) {
            *op = {Verb::exit};
        } else if (op->verb == Verb::collective && choice < 4) {
            choose_call(*op);
            op->eager = op->eager && op->sync != SyncKind::everyone;
        } else if (choice % 2 == 0 && op + 1 != ops.end() && op[1].verb != Verb::free) {
            std::iter_swap(op, op + 1);
        } else {
            ops.erase(op);
        }
    }

    Dice &dice_;
    Program program_;
    int favourite_ = dice_.below(choices); // so that rare actions meet each other in some programs
    bool has_mishaps_ = dice_.one_in(3);
    int group_collectives_ = 0;
    int in_epoch_ = any_rank;
};

} // namespace

Program random_program(Dice &dice) {
    return Writer(dice).write();
}

} // namespace exeunt::simulator
