// The thread that watches one node: it polls the call sequences, serves the tree, and on the node
// that leads runs the coordinator.
#pragma once

#include "watch/agent/channel/channel.hpp"
#include "watch/agent/channel/liveness.hpp"
#include "watch/agent/coordinator.hpp"
#include "watch/agent/node/shm_ranks.hpp"

#include <set>

namespace exeunt::watch::agent {

struct AgentSetup {
    NodeShm &shm;
    RankShm &rank_shm;
    Resolver &resolver;
    Settings settings;
    std::unique_ptr<Channel> channel;  // none on one node
    std::vector<NodeRanks> node_ranks; // of all nodes, where this one may lead
    OnFault on_fault;
    bool takes_over = false; // from an agent that died, so the neighbours lack this one's address
    std::unique_ptr<Liveness> liveness = {}; // only if this node or a neighbour has a single rank
};

class Agent final : Job {
public:
    explicit Agent(AgentSetup setup);
    Agent(const Agent &) = delete;
    Agent &operator=(const Agent &) = delete;
    ~Agent() override;

    void all_finalizing() { all_finalizing_ = true; }

private:
    struct Stopped {};

    void run();
    [[nodiscard]] bool must_stop() const;
    void serve();
    bool turn(Time until);
    void greet_neighbours();
    void save_neighbours();
    void take_messages();
    void find_dead_nodes();
    void take_in();
    void serve_status();
    void pass_on_inquiry();
    void hand_over();
    void send(int node, Body body);

    Time now() override { return now_; }
    Time cpu_used() override;
    std::vector<Answer> ask(Question question) override;
    Snapshot blank_snapshot() override;
    void publish(const report::Report &report) override;
    void end() override;

    AgentSetup setup_;
    Header &header_;
    ShmRanks ranks_;
    Relay relay_;
    Coordinator coordinator_;

    Time now_{0};
    Time clock_read_;
    Time next_poll_{0};
    Time relay_due_ = never;
    std::uint32_t wakes_ = 0;
    SubtreeState polled_;
    std::size_t final_states_sent_ = 0;
    std::uint64_t status_asked_ = 0;
    std::uint64_t inquiry_taken_ = 0;
    std::set<std::uint64_t> claimed_subjects_;
    std::vector<std::pair<SoleRank, Time>> closed_since_; // and not heard from again
    bool handed_over_ = false;
    std::atomic<bool> all_finalizing_ = false;
    std::atomic<bool> stopping_ = false;
    WorkerThread thread_;
};

} // namespace exeunt::watch::agent
