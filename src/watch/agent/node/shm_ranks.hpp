// The agent's view of its node's ranks, through the node memory.
#pragma once

#include "watch/agent/node/node_shm.hpp"
#include "watch/agent/tree/relay.hpp"

namespace exeunt::watch::agent {

class ShmRanks final : public LocalRanks {
public:
    explicit ShmRanks(NodeShm &shm);

    void pose(const Question &question) override;
    bool all_answered() override;
    std::vector<Answer> collect() override;

    // A rank waits if one of its call sequences is odd and was the same at the previous poll, or
    // if one of its threads only polls.
    SubtreeState poll();
    // Counts a rank as dead once its process has been gone for `death_grace`.
    void find_deaths(Time now);
    // What ranks have announced since the last call. It is cheap, and reads no call sequence.
    SubtreeState with_events(SubtreeState subtree);

    [[nodiscard]] std::size_t count(Presence presence) const;
    [[nodiscard]] std::vector<FinalState> final_states() const;
    // Of the ranks that answer, but for those in another PID namespace.
    [[nodiscard]] std::vector<int> pids() const;
    [[nodiscard]] bool told_to_end() const { return topic_ == Topic::end; }

private:
    struct Watched {
        RankShm *rank_shm = nullptr;
        std::array<std::uint64_t, sequences_per_rank> counts{};
        std::array<std::uint64_t, sequences_per_rank> positions{}; // see PollState
        std::uint64_t standing = 0;                                // a bit for each call sequence
        std::size_t sequences_used = 1;
        Presence presence = Presence::present;
        std::optional<Time> gone_since = {};
        bool asked = false;
        bool awaited = false;
    };

    void set_catches_sigterm(bool catches);
    [[nodiscard]] FinalState final_state_of(RankShm &rank_shm) const;
    [[nodiscard]] std::string answer_of(RankShm &rank_shm) const;

    NodeShm &shm_;
    std::vector<Watched> ranks_;
    std::uint64_t serial_;
    Topic topic_ = Topic::capture;
    std::size_t polls_ = 0;
};

} // namespace exeunt::watch::agent
