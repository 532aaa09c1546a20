// MPI's blocking rules, one small step at a time. This is the judge: it decides what completes from
// its own message queues and entry lists, and knows nothing of what the watch counts.
#pragma once

#include "simulator/program.hpp"
#include "watch/track/request_rules.hpp"

#include <map>
#include <set>

namespace exeunt::simulator {

// What lies between a program and its engine.
class Caller {
public:
    Caller() = default;
    virtual ~Caller() = default;
    Caller(const Caller &) = delete;
    Caller &operator=(const Caller &) = delete;

    // `requests` are those that the call makes or is given.
    virtual void begin_call(int thread, const Op &op, const std::vector<int> &requests) = 0;
    // A blocked call is over, or has polled the engine and seen a request complete.
    virtual void engine_returns(int thread) = 0;
    virtual void end_thread(int thread) = 0;
};

class Machine {
public:
    Machine(const Program &program, Caller *caller);

    // A copy that tells no caller of its steps.
    [[nodiscard]] Machine untracked() const;

    // One random step: a thread starts a call, a blocked one polls, a signal handler begins or
    // ends, or a message arrives.
    void step(Dice &dice);

    // Until nothing can change. With `computing`, threads that are not in a call stay there.
    void run_dry(Dice &dice, bool computing = false);

    // While it runs, a poll adds to its thread's CPU time.
    void set_clock(bool running) { clock_runs_ = running; }

    // What a rank can see.
    [[nodiscard]] bool alive(int thread) const;
    [[nodiscard]] bool has_exited(int rank) const { return ranks_[rank].exited; }
    // The thread that it sleeps in a join of, or -1.
    [[nodiscard]] int joined_by(int thread) const;
    [[nodiscard]] std::size_t ops_done(int thread) const { return threads_[thread].next; }
    [[nodiscard]] bool is_blocked(int thread) const { return threads_[thread].blocked; }
    [[nodiscard]] bool is_in_handler(int thread) const { return threads_[thread].in_handler; }
    [[nodiscard]] std::uint64_t cpu_ns(int thread) const { return threads_[thread].cpu_ns; }
    [[nodiscard]] bool is_done(int request) const { return requests_[request].done; }
    [[nodiscard]] const std::vector<int> &completed_by(int thread) const {
        return threads_[thread].awaited;
    }
    [[nodiscard]] ReceiveStatus status_of(int request) const;
    [[nodiscard]] bool has_bytes_under_way(int rank) const;
    [[nodiscard]] std::uint64_t messages_carried(int rank) const { return ranks_[rank].carried; }

    // The calls that a rank has begun, and those that have returned.
    [[nodiscard]] std::uint64_t steps(int rank) const { return ranks_[rank].steps; }

    // Whether two members have made different calls as one collective.
    [[nodiscard]] bool calls_differ() const;

    // Whether a hang now can be told from what the ranks can know.
    [[nodiscard]] bool is_provable() const;

private:
    struct Operation {
        Op op;
        int rank = 0;
        std::uint64_t ordinal = 0;
        bool done = false;      // its thread has seen it complete
        bool collected = false; // a call has returned it
        bool cancelled = false;
        bool arrived = false;
        int matched = -1; // the other end of a message
    };

    struct Runner {
        std::size_t next = 0;
        bool blocked = false;
        bool in_handler = false;
        std::vector<int> outstanding = {};
        std::vector<int> awaited = {};
        std::uint64_t cpu_ns = 0;
    };

    struct Process {
        std::uint64_t steps = 0;
        std::uint64_t carried = 0; // messages that have arrived, from it or at it
        bool exited = false;
        std::vector<int> receives;   // posted, oldest first
        std::vector<int> unexpected; // sends that have arrived, oldest first
        std::vector<HeldLock> locks;
        std::map<ObjectId, std::vector<CollectiveArgs>> entered;
    };

    [[nodiscard]] const Op &current(int thread) const;
    bool start(int thread);
    std::vector<int> take_effect(int thread, const Op &op);
    bool poll(int thread);
    void deliver(std::size_t index);
    int begin(int rank, const Op &op);
    void cancel(int request);
    void match(int rank);
    [[nodiscard]] bool completes(const Operation &request) const;
    [[nodiscard]] bool collective_completes(const Operation &request) const;
    void leave(int thread);
    void advance(int thread);

    const Program *program_;
    Caller *caller_;
    std::vector<Runner> threads_;
    std::vector<Process> ranks_;
    std::vector<Operation> requests_;
    std::vector<int> in_flight_;
    std::set<std::pair<int, ObjectId>> met_;
    bool clock_runs_ = false;
    bool any_mishap_ = false; // a call failed, or a request was cancelled
};

} // namespace exeunt::simulator
