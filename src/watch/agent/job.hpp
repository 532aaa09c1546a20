// The whole job, as the node that leads sees it.
#pragma once

#include "watch/agent/messages.hpp"
#include "watch/explain/compose.hpp"

namespace exeunt::watch::agent {

class Job {
public:
    virtual ~Job() = default;
    [[nodiscard]] virtual Time now() = 0;
    [[nodiscard]] virtual Time cpu_used() = 0; // by the caller, so far

    // Returns once all have answered or their time is up. Answers may be missing or empty.
    virtual std::vector<Answer> ask(Question question) = 0;

    // What is known of each rank before it answers.
    virtual Snapshot blank_snapshot() = 0;

    virtual void publish(const report::Report &report) = 0;
    virtual void end() = 0;

    // In the last snapshot. A rank with very many requests or objects needs more than the usual
    // time.
    std::uint32_t slowest_capture_ms = 0;
};

Snapshot take_snapshot(Job &job, const CaptureScope &scope = {});

// How long a rank may take over an answer before it counts as unwatched.
namespace patience {
constexpr std::uint32_t capture_ms = 250; // on overloaded cores it must be scheduled first
constexpr std::uint32_t longest_capture_ms = 10'000; // after one that was slow
constexpr std::uint32_t describe_ms = 5000; // it reads debug information, perhaps over a network
constexpr std::uint32_t describe_at_sigterm_ms = 1500; // every rank's death waits for it
constexpr std::uint32_t step_ms = 1000;                // any other
} // namespace patience

// Those of `ranks` that answer.
std::vector<RankDetail> describe(Job &job, std::vector<int> ranks,
                                 std::uint32_t patience_ms = patience::describe_ms);

} // namespace exeunt::watch::agent
