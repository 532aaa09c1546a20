// The thread in every rank that answers its node's agent. It sleeps until it is asked, but for a
// check every few seconds that the agent is alive.
#pragma once

#include "watch/agent/node/node_shm.hpp"
#include "watch/agent/worker.hpp"

namespace exeunt::watch::agent {

// The serial of a mailbox that holds a FinalState.
constexpr std::uint64_t final_state_serial = UINT64_MAX / 2;

class Responder {
public:
    // `take_over` is called on its thread when this rank is to run the node's agent.
    Responder(NodeShm &shm, RankShm &rank_shm, WatchedRank &subject,
              std::function<void()> take_over, OnFault on_fault);
    Responder(const Responder &) = delete;
    Responder &operator=(const Responder &) = delete;
    ~Responder() { stop(); }

    // The rank counts as unwatched from then on.
    void stop();

    // The rank counts as exited from then on.
    void publish_final_state();

private:
    void serve();
    [[nodiscard]] bool claim_dead_agent();
    void respond(std::uint64_t serial);
    std::optional<std::string> answer(const Question &question);
    std::string capture(const CaptureScope &scope = {});
    std::string describe();
    void join();

    NodeShm &shm_;
    RankShm &rank_shm_;
    WatchedRank &subject_;
    std::function<void()> take_over_;
    std::atomic<bool> stopping_ = false;
    Futex started_{}; // woken once a death of this process would be seen
    WorkerThread thread_;
};

} // namespace exeunt::watch::agent
