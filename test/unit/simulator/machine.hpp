// MPI's blocking rules, one small step at a time. It decides what completes from its own message
// queues and entry lists, and never from the counts that it keeps for the watch.
#pragma once

#include "simulator/program.hpp"

#include <map>
#include <set>

namespace exeunt::simulator {

class Machine {
public:
    explicit Machine(const Program &program);

    // One random step: a thread starts a call, a blocked one polls, or a message arrives.
    void step(Dice &dice);

    // Until nothing can change. With `computing`, threads that are not in a call stay there.
    void run_dry(Dice &dice, bool computing = false);

    // While it runs, a poll adds to its thread's CPU time.
    void set_clock(bool running) { clock_runs_ = running; }

    [[nodiscard]] RankState capture(int rank) const;
    [[nodiscard]] std::uint64_t returns(int rank) const { return ranks_[rank].returns; }

    // Whether two members have made different calls as one collective.
    [[nodiscard]] bool calls_differ() const;

    // Whether the ranks' counts say all that there is to know.
    [[nodiscard]] bool counts_are_exact() const;

private:
    struct Request {
        Op op;
        int rank = 0;
        std::uint64_t ordinal = 0;
        bool done = false;
        bool counted = false; // receive
        int matched = -1;     // the other end of a message
    };

    struct Runner {
        std::size_t next = 0;
        bool blocked = false;
        std::vector<int> outstanding = {};
        std::vector<int> awaited = {};
        std::uint64_t cpu_ns = 0;
    };

    struct Process {
        std::uint64_t activity = 0;
        std::uint64_t returns = 0;
        bool exited = false;
        bool ledger_full = false;
        std::vector<LedgerLine> ledger;
        std::vector<int> receives;   // posted, oldest first
        std::vector<int> unexpected; // sends that have arrived, oldest first
        std::vector<HeldLock> locks;
        std::map<ObjectId, std::vector<CollectiveArgs>> entered;
    };

    [[nodiscard]] bool alive(int thread) const;
    [[nodiscard]] const Op &current(int thread) const;
    bool start(int thread);
    bool poll(int thread);
    void deliver(std::size_t index);
    int begin(int rank, const Op &op);
    void match(int rank);
    void count_receive(Request &receive);
    LedgerLine *line(int rank, ObjectId object, int peer, int tag);
    [[nodiscard]] bool completes(const Request &request) const;
    [[nodiscard]] bool collective_completes(const Request &request) const;
    void leave(int thread);

    [[nodiscard]] Wait wait_of(int thread) const;
    [[nodiscard]] Dependency dependency_of(const Request &request) const;
    [[nodiscard]] std::vector<ObjectState> objects_of(int rank) const;

    const Program *program_;
    std::vector<Runner> threads_;
    std::vector<Process> ranks_;
    std::vector<Request> requests_;
    std::vector<int> in_flight_;
    std::set<std::pair<int, ObjectId>> met_;
    bool clock_runs_ = false;
};

} // namespace exeunt::simulator
