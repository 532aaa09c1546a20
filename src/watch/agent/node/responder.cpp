#include "watch/agent/node/responder.hpp"

#include "watch/agent/ending.hpp"
#include "watch/agent/node/sigterm_handler.hpp"
#include "watch/agent/resolver.hpp"

namespace exeunt::watch::agent {

Responder::Responder(NodeShm &shm, RankShm &rank_shm, WatchedRank &subject,
                     std::function<void()> take_over, OnFault on_fault)
    : shm_(shm), rank_shm_(rank_shm), subject_(subject), take_over_(std::move(take_over)) {
    thread_ = start_worker(
        "exeunt-rank", [this] { serve(); },
        [this, on_fault = std::move(on_fault)](const char *what) {
            rank_shm_.presence = Presence::absent;
            subject_.resolver().expire(never);
            on_fault(what);
        });
    rank_shm_.presence = Presence::present;
}

void Responder::join() {
    stopping_ = true;
    rank_shm_.futex.wake();
    if (thread_.joinable()) thread_.join();
}

void Responder::stop() {
    if (rank_shm_.presence != Presence::exited) rank_shm_.presence = Presence::absent;
    join();
}

void Responder::publish_final_state() {
    join();
    const FinalState final_state{rank_shm_.rank, shm_.header().layout.node, capture(), describe()};
    const bool written =
        shm_.write(shm_.answer(rank_shm_), final_state_serial, encode(final_state));
    rank_shm_.presence = written ? Presence::exited : Presence::absent;
    shm_.header().agent_futex.wake();
}

void Responder::serve() {
    SigtermHandler sigterm_handler(shm_.header());
    for (std::uint64_t seen = 0;;) {
        const std::uint32_t wakes = rank_shm_.futex.count();
        if (stopping_) break;
        sigterm_handler.update();
        if (rank_shm_.aborts_job) abort_job(subject_);
        if (rank_shm_.takes_over.exchange(false)) take_over_();
        if (const std::uint64_t asked = rank_shm_.asked; asked != seen) respond(seen = asked);
        const Time due = subject_.resolver().expire(steady_time());
        rank_shm_.futex.wait(wakes, due == never ? never : due - steady_time());
    }
    subject_.resolver().expire(never);
}

void Responder::respond(std::uint64_t serial) {
    const auto bytes = shm_.read(shm_.question(), serial);
    const auto question = bytes ? decode<Question>(*bytes) : std::nullopt;
    const Time began = steady_time();
    const auto reply = question ? answer(*question) : std::nullopt;
    if (question && question->topic == Topic::capture)
        rank_shm_.capture_ms = (steady_time() - began) / std::chrono::milliseconds(1);
    // An empty answer shows that the rank is alive, where it has nothing valid to say.
    if (!reply || !shm_.write(shm_.answer(rank_shm_), serial, *reply))
        static_cast<void>(shm_.write(shm_.answer(rank_shm_), serial, ""));
    shm_.header().agent_futex.wake();

    const bool runs_agent = shm_.header().agent_pid == rank_shm_.pid;
    if (question && question->topic == Topic::end && !runs_agent) await_end();
}

std::optional<std::string> Responder::answer(const Question &question) {
    const std::string done = "+";
    switch (question.topic) {
    case Topic::capture:
        return capture();
    case Topic::describe:
        return describe();
    case Topic::senders:
        return encode(
            subject_.find_sent(decode<SenderQuery>(question.payload).value_or(SenderQuery{})));
    case Topic::resolve:
        return subject_.resolver().answer(question.payload,
                                          rank_shm_.presence == Presence::lingering);
    case Topic::flush:
        flush_output();
        return done;
    case Topic::end:
    case Topic::all_exiting:
    case Topic::catch_sigterm:
    case Topic::release_sigterm:
        return done;
    }
    return std::nullopt;
}

std::string Responder::capture() {
    const bool exited = rank_shm_.presence == Presence::lingering;
    RankState state = subject_.capture();
    if (exited) {
        state.run_state = RunState::exited;
        state.waits.clear();
    }
    return encode(state);
}

std::string Responder::describe() {
    RankDetail detail = subject_.describe();
    subject_.resolver().add_detail(detail);
    return encode(detail);
}

} // namespace exeunt::watch::agent
