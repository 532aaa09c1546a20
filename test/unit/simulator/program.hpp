// Random MPI programs for the simulator, and the engine that is to run each one.
#pragma once

#include "watch/schema/rank_state.hpp"

#include <random>

namespace exeunt::simulator {

using namespace watch;

class Dice {
public:
    explicit Dice(std::uint64_t seed) : bits_(seed) {}
    int below(std::size_t limit) { return static_cast<int>(bits_() % limit); }
    bool one_in(std::size_t count) { return below(count) == 0; }
    template <typename T>
    const T &pick(const std::vector<T> &items) {
        return items[below(items.size())];
    }

private:
    std::mt19937_64 bits_;
};

enum class Verb : std::uint8_t {
    compute,
    send,
    notify, // MPI_Win_post and MPI_Win_complete, which wait for nobody
    receive,
    collective,
    free,
    wait_all,
    wait_any,
    free_request, // the thread's newest
    cancel,       // likewise
    lock,
    flush,
    unlock,
    group_collective,
    join, // outside MPI, until thread `peer` has ended; for ever if that is the thread itself
    exit,
};

struct Op {
    Verb verb = Verb::compute;
    ObjectId object = no_object;
    int peer = any_rank; // or the root, or the target
    int tag = 0;
    bool blocking = true;
    bool synchronous = false;
    bool exclusive = false;
    bool eager = false; // the engine buffers this send, or leaves this collective early
    CallName call = {};
    SyncKind sync = SyncKind::everyone;
    bool fails = false; // the engine refuses the call
};

struct Group {
    ObjectId id = no_object;
    Kind kind = Kind::comm;
    std::vector<int> members = {};
    int first_side = 0; // of an intercommunicator: so many members are its first group
};

struct Thread {
    int rank = 0;
    std::vector<Op> ops = {};
};

struct Program {
    int ranks = 0;
    std::vector<Group> groups;   // by id, less one
    std::vector<Thread> threads; // the first `ranks` are the main ones
    bool strict_engine = false;  // it buffers nothing, and every collective synchronizes
    bool lazy_locks = false;
    bool polls_waitall = false; // as pmpi/request/polled_waitall.cpp does where it can
    bool has_signals = false;
    bool forgets_freed = false;
    bool exits_are_deaths = false; // such a rank leaves no state
    bool has_network = false; // each rank is a node, and a buffered send waits until it has arrived
    std::size_t ledger_lines = 1; // these two are powers of two
    std::size_t shared_lines = 1;

    [[nodiscard]] const Group &group(ObjectId id) const { return groups.at(id - 1); }
};

// About half of them have a fault.
Program random_program(Dice &dice);

} // namespace exeunt::simulator
