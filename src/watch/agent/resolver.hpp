// What the watch offers a proven deadlock to before it ends the job. src/deferred_free has it.
#pragma once

#include "watch/agent/job.hpp"

namespace exeunt::watch::agent {

// From the least to the most progress.
enum class Relief : std::uint8_t {
    no_free,   // none is at the root
    refused,   // a member has an epoch open on a rank that would leave, or has exited
    undecided, // a member gave no answer, or the job has moved on: look again
    deferred,
};

// One in each rank. They talk through Topic::resolve, whose bytes the watch carries unread.
class Resolver {
public:
    virtual ~Resolver() = default;

    // On the thread of the agent that leads.
    virtual Relief relieve(Job &job, const Snapshot &snapshot, const Findings &findings,
                           Time waited) = 0;

    // The rest are called on the responder's thread, or once it has stopped.
    virtual std::optional<std::string> answer(std::string_view request, bool exiting) = 0;
    // Drops what has timed out by `now`, so all with `never`. Returns the next such time.
    virtual Time expire(Time now) = 0;
    virtual void add_detail(RankDetail & /*detail*/) {}
};

} // namespace exeunt::watch::agent
