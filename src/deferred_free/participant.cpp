#include "deferred_free/participant.hpp"

#include "watch/agent/worker.hpp"

namespace exeunt::deferred_free {
namespace {

using watch::agent::never;

// A rank that has voted holds back its lock calls, so it must not wait for a lost agent for ever.
// Giving up is safe: nobody leaves a free until every voter has acknowledged the commit.
constexpr std::chrono::seconds vote_lifetime{10};

} // namespace

std::optional<std::string> Participant::answer(std::string_view request, bool exiting) {
    const std::string done = "+";
    const std::optional<Proposal> proposal = watch::wire::decode<Proposal>(request);
    if (!proposal) return std::nullopt;
    const DeferredFree &subject = proposal->subject;
    switch (proposal->phase) {
    case Phase::prepare:
        expire(never);
        if (exiting) return std::nullopt;
        prepared_ = subject;
        prepared_until_ = watch::agent::steady_time() + vote_lifetime;
        return watch::wire::encode(prepare(subject));
    case Phase::settle:
        if (prepared_ != subject) return std::nullopt;
        prepared_.reset();
        settle(subject, proposal->commit, proposal->freed);
        return done;
    case Phase::leave:
        leave(subject);
        return done;
    }
    return std::nullopt;
}

Participant::Time Participant::expire(Time now) {
    if (prepared_ && now < prepared_until_) return prepared_until_;
    if (const auto subject = std::exchange(prepared_, std::nullopt)) settle(*subject, false, {});
    return never;
}

} // namespace exeunt::deferred_free
