#include "watch/agent/node/shm_ranks.hpp"

#include "report/debug_log.hpp"
#include "watch/agent/node/dead_ranks.hpp"
#include "watch/agent/node/responder.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

// Most ranks use one call sequence. Those past the first unused one are read only now and then.
constexpr std::size_t polls_per_full_scan = 16;

// For a thread that is not blocked. One that has made no progress since the agent's last turn is
// asked to sample its polls, which costs it nothing if it makes none.
bool only_polls(PollState &polls, std::uint64_t count, std::uint64_t &last_position) {
    const std::uint64_t position = polls.position(count);
    if (std::exchange(last_position, position) != position) return false;
    if (polls.asked == 0) polls.asked = PollState::now();
    return polls.only_polls(count);
}

bool answers(Presence presence) {
    return presence == Presence::present || presence == Presence::lingering;
}

} // namespace

// An agent that takes over goes on from its predecessor's serial.
ShmRanks::ShmRanks(NodeShm &shm) : shm_(shm), serial_(shm.header().question.serial()) {
    for (RankShm &rank_shm : shm.rank_shms()) ranks_.push_back({.rank_shm = &rank_shm});
    shm.header().agent_host = shm.local_rank();
    shm.socket().stop(); // every rank has the memory by now
    if (shm.header().catches_sigterm) set_catches_sigterm(false);
}

void ShmRanks::set_catches_sigterm(bool catches) {
    Header &header = shm_.header();
    header.terminating = false;
    header.catches_sigterm = catches;
    header.exit_futex.wake();
    for (Watched &rank : ranks_) {
        rank.asked = rank.awaited = false;
        rank.rank_shm->futex.wake();
    }
}

void ShmRanks::pose(const Question &question) {
    EXEUNT_ASSERT(serial_ + 1 < final_state_serial);
    Header &header = shm_.header();
    topic_ = question.topic;
    if (topic_ == Topic::flush || topic_ == Topic::end) header.ending = true;
    if (topic_ == Topic::catch_sigterm || topic_ == Topic::release_sigterm)
        return set_catches_sigterm(topic_ == Topic::catch_sigterm);
    if (topic_ == Topic::all_exiting) {
        for (Watched &rank : ranks_) rank.asked = rank.awaited = false;
        header.all_exiting = true;
        header.exit_futex.wake();
        return;
    }
    Question posed = question;
    posed.ranks.clear();
    if (!shm_.write(shm_.question(), ++serial_, encode(posed)))
        throw std::runtime_error("cannot write to shared memory");
    for (Watched &rank : ranks_) {
        RankShm &rank_shm = *rank.rank_shm;
        rank.asked = question.ranks.empty() ||
                     std::ranges::binary_search(question.ranks, rank_shm.rank.load());
        // One that still owes an answer is likely stopped. Rounds must not each wait for it.
        rank.awaited =
            rank.asked && (rank_shm.answer.serial() == rank_shm.asked || topic_ != Topic::capture);
        if (!rank.asked || !answers(rank_shm.presence)) continue;
        rank_shm.asked = serial_;
        rank_shm.futex.wake();
    }
}

bool ShmRanks::all_answered() {
    return std::ranges::none_of(ranks_, [&](const Watched &rank) {
        return rank.awaited && answers(rank.rank_shm->presence) &&
               rank.rank_shm->answer.serial() != serial_;
    });
}

std::vector<Answer> ShmRanks::collect() {
    std::vector<Answer> all;
    for (const Watched &rank : ranks_)
        if (rank.asked)
            all.push_back({rank.rank_shm->rank, shm_.header().layout.node,
                           answer_of(*rank.rank_shm), rank.rank_shm->capture_ms});
    return all;
}

std::string ShmRanks::answer_of(RankShm &rank_shm) const {
    if (rank_shm.presence == Presence::dead && topic_ == Topic::describe)
        return encode(describe_dead_rank(shm_, rank_shm));
    if (rank_shm.presence != Presence::exited && rank_shm.presence != Presence::dead)
        return shm_.read(shm_.answer(rank_shm), serial_).value_or("");
    return final_state_of(rank_shm).answer_to(topic_);
}

FinalState ShmRanks::final_state_of(RankShm &rank_shm) const {
    if (rank_shm.presence == Presence::dead)
        return final_state_of_dead(rank_shm.rank, shm_.header().layout.node);
    const auto bytes = shm_.read(shm_.answer(rank_shm), final_state_serial);
    const auto final_state = bytes ? decode<FinalState>(*bytes) : std::nullopt;
    return final_state.value_or(FinalState{rank_shm.rank, shm_.header().layout.node});
}

std::vector<FinalState> ShmRanks::final_states() const {
    std::vector<FinalState> all;
    for (RankShm &rank_shm : shm_.rank_shms()) all.push_back(final_state_of(rank_shm));
    return all;
}

std::vector<int> ShmRanks::pids() const {
    std::vector<int> all;
    for (const RankShm &rank_shm : shm_.rank_shms())
        if (answers(rank_shm.presence) && pid_is_valid_here(rank_shm.process()))
            all.push_back(rank_shm.pid);
    return all;
}

std::size_t ShmRanks::count(Presence presence) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        shm_.rank_shms(), [&](const RankShm &rank_shm) { return rank_shm.presence == presence; }));
}

SubtreeState ShmRanks::poll() {
    const bool full_scan = polls_++ % polls_per_full_scan == 0;
    SubtreeState subtree{.moving = false};
    for (Watched &rank : ranks_) {
        if (rank.rank_shm->presence != Presence::present) continue;
        std::uint64_t standing = 0;
        std::uint64_t polling = 0;
        for (std::size_t i = 0; i < sequences_per_rank && (full_scan || i <= rank.sequences_used);
             i++) {
            const std::uint64_t count = rank.rank_shm->sequences[i].count();
            if (count != 0) rank.sequences_used = std::max(rank.sequences_used, i + 1);
            if (std::exchange(rank.counts[i], count) == count && SlotLock::is_stable(count))
                standing |= std::uint64_t{1} << i;
            if (count != 0 && !SlotLock::is_stable(count) &&
                only_polls(rank.rank_shm->sequences[i].polls, count, rank.positions[i]))
                polling |= std::uint64_t{1} << i;
        }
        // Polling is never proof, so it gives no reason to hurry the next snapshot.
        subtree.moving |= polling != 0;
        standing |= polling;
        subtree.news |= (standing & ~std::exchange(rank.standing, standing)) != 0;
        (standing != 0 ? subtree.waiting : subtree.moving) = true;
    }
    return subtree;
}

void ShmRanks::find_deaths(Time now) {
    for (Watched &rank : ranks_) {
        RankShm &rank_shm = *rank.rank_shm;
        if (!has_vanished(rank_shm) || rank_shm.presence == Presence::dead) continue;
        // After an exec the process may be at honest work, which ending the job would cut short.
        if (!rank.gone_since && process_has_ended(shm_, rank_shm)) rank.gone_since = now;
        if (!rank.gone_since || now - *rank.gone_since < death_grace) continue;
        report::debug_log("rank ", rank_shm.rank.load(),
                          " has died: its process has been gone for ", now - *rank.gone_since);
        rank_shm.presence = Presence::dead;
    }
}

SubtreeState ShmRanks::with_events(SubtreeState subtree) {
    subtree.hurry = shm_.header().hurry.exchange(false);
    subtree.terminating = shm_.header().terminating;
    for (Watched &rank : ranks_) {
        const Presence presence = rank.rank_shm->presence;
        subtree.exiting |= std::exchange(rank.presence, presence) != presence &&
                           (presence == Presence::lingering || presence == Presence::dead);
    }
    return subtree;
}

} // namespace exeunt::watch::agent
