#include "watch/agent/node/responder.hpp"

#include "report/debug_log.hpp"
#include "util/job.hpp"
#include "util/process/batch_job.hpp"
#include "util/process/modules.hpp"
#include "util/scope.hpp"
#include "watch/agent/ending.hpp"
#include "watch/agent/node/dead_ranks.hpp"
#include "watch/agent/node/sigterm_handler.hpp"
#include "watch/agent/resolver.hpp"

#include <mutex>

namespace exeunt::watch::agent {

namespace {

// Any rank may be the last one alive, so each checks on the agent. Most do so less often.
Time check_interval(const NodeShm &shm, const RankShm &own) {
    constexpr std::ptrdiff_t slowest = 8;
    return std::chrono::seconds(2) *
           std::clamp<std::ptrdiff_t>(&own - shm.rank_shms().data(), 1, slowest);
}

} // namespace

Responder::Responder(NodeShm &shm, RankShm &rank_shm, WatchedRank &subject,
                     std::function<void()> take_over, OnFault on_fault)
    : shm_(shm), rank_shm_(rank_shm), subject_(subject), take_over_(std::move(take_over)) {
    batch_environment();
    rank_shm_.start_time = start_time_of(rank_shm_.pid);
    // Ranks that wait at the socket must not be left there by a thread that fails.
    ScopeExit refuse_ranks([this] { shm_.socket().close(); });
    thread_ = start_worker(
        "exeunt-rank", [this] { serve(); },
        [this, on_fault = std::move(on_fault)](const char *what) {
            rank_shm_.presence = Presence::absent;
            subject_.resolver().expire(never);
            on_fault(what);
            started_.wake();
        });
    while (started_.count() == 0) started_.wait(0, never);
    if (rank_shm_.presence == Presence::present) refuse_ranks.dismiss();
}

void Responder::join() {
    stopping_ = true;
    shm_.socket().stop();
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

bool Responder::claim_dead_agent() {
    Header &header = shm_.header();
    int host = header.agent_host;
    RankShm &host_shm = shm_.rank_shms()[static_cast<std::size_t>(host)];
    if (header.agent_pid == 0 || rank_shm_.presence != Presence::present || header.faulted ||
        !has_vanished(host_shm) ||
        !header.agent_host.compare_exchange_strong(host, shm_.local_rank()))
        return false;
    report::debug_log("this rank takes over the agent: rank ", host_shm.rank.load(),
                      " has vanished");
    return true;
}

void Responder::serve() {
    SigtermHandler sigterm_handler(shm_.header());
    // An engine that tolerates faults tells the program of a death, so the watch need not know.
    std::unique_lock alive(rank_shm_.process_lock, std::defer_lock);
    if (!job().ranks_may_fail) alive.lock();
    std::uint64_t modules_published = loader_generation();
    publish_modules(shm_, rank_shm_);
    rank_shm_.presence = Presence::present;
    started_.wake();
    shm_.serve_socket(); // the agent stops it before it asks anything
    for (std::uint64_t seen = 0;;) {
        const std::uint32_t wakes = rank_shm_.futex.count();
        if (stopping_) break;
        sigterm_handler.update();
        if (rank_shm_.aborts_job) abort_job(subject_);
        if (rank_shm_.takes_over.exchange(false) || claim_dead_agent()) take_over_();
        if (const std::uint64_t loaded = loader_generation();
            std::exchange(modules_published, loaded) != loaded)
            publish_modules(shm_, rank_shm_);
        if (const std::uint64_t asked = rank_shm_.asked; asked != seen) respond(seen = asked);
        const Time due = subject_.resolver().expire(steady_time());
        rank_shm_.futex.wait(wakes, std::min(due - steady_time(), check_interval(shm_, rank_shm_)));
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

    const bool runs_agent = shm_.header().agent_pid != 0 && &shm_.agent_host() == &rank_shm_;
    if (question && question->topic == Topic::end && !runs_agent) await_end();
}

std::optional<std::string> Responder::answer(const Question &question) {
    const std::string done = "+";
    switch (question.topic) {
    case Topic::capture:
        return capture(decode<CaptureScope>(question.payload).value_or(CaptureScope{}));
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

std::string Responder::capture(const CaptureScope &scope) {
    const bool exited = rank_shm_.presence == Presence::lingering;
    RankState state = subject_.capture(scope);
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
