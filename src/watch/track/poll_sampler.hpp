// Tells a thread that waits in a loop of failed polls from one that computes between them, by the
// CPU time that it uses outside MPI, and notes what it polls for. The thread itself runs this, and
// only while the agent has asked for a sample. The capture reads `sites`.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"
#include "watch/schema/poll_state.hpp"
#include "watch/schema/rank_state.hpp"

#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

namespace exeunt::watch {

// One call in the program that has polled in vain, with all that it polled for.
struct PolledSite {
    Site site;
    std::vector<std::uint64_t> stack = {};           // an address in each frame, innermost first
    std::unordered_set<std::uint64_t> requests = {}; // the Request::sequence of each
    std::set<Envelope> messages = {};
    std::uint64_t last_sample = 0;
};

// One reading of the thread's clocks, in nanoseconds.
struct ThreadTime {
    std::int64_t wall = 0;
    std::int64_t cpu = 0;

    static ThreadTime now();
};

class PollSampler {
public:
    // These go before and after each poll of a sample. `count` is the thread's call counter.
    void enter(PollState &shared, std::uint64_t count, ThreadTime now);
    void leave(PollState &shared, std::uint64_t count, ThreadTime now);

    // Whether to note the polls that fail. A thread that computes between them never has to.
    [[nodiscard]] bool takes_notes() const { return idle_samples_ > 0; }

    // `fill` gets the site's record, and whether this sample has seen the site before.
    template <class Fill>
    void note_failure(Site site, const void *stack_pointer, const Fill &fill) {
        if (!knows(site)) add_site(site, stack_pointer);
        const std::lock_guard guard(lock_);
        for (PolledSite &known : sites_)
            if (is_same(known.site, site))
                fill(known, std::exchange(known.last_sample, samples_) == samples_);
    }

    // From any thread.
    [[nodiscard]] std::vector<PolledSite> sites() const;

private:
    struct Sample {
        int polls = 0;
        std::int64_t first_poll = 0;   // wall time
        std::int64_t between = 0;      // wall time between its polls
        std::int64_t before = 0;       // wall time from the agent's request to its first poll
        std::int64_t cpu_at_start = 0; // of the thread
        std::int64_t work = 0;         // CPU time in gaps that are too long for a bare loop
    };

    static bool is_same(Site one, Site other) {
        return one.call == other.call && one.return_address == other.return_address;
    }
    [[nodiscard]] bool knows(Site site) const;
    void add_site(Site site, const void *stack_pointer);
    void add_gap(std::int64_t wall, std::int64_t cpu);
    void judge(PollState &shared, std::uint64_t count, ThreadTime now);
    void forget();

    std::uint64_t position_ = 0;
    Sample sample_;
    ThreadTime last_poll_; // when it returned; zero if there was none at this position
    std::int64_t longest_gap_ = 0;
    std::uint64_t samples_ = 1;
    std::uint64_t idle_samples_ = 0; // since the last progress
    bool last_saw_work_ = false;
    mutable SpinLock lock_; // for writing `sites_`, and for other threads to read it
    std::vector<PolledSite> sites_;
};

} // namespace exeunt::watch
