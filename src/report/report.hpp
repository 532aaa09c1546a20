// What Exeunt has to say, as data. Text, JSON and HTML are all made from it.
// Its strings may hold any bytes: each renderer makes them safe.
#pragma once

#include "report/notice.hpp"
#include "report/rank_set.hpp"
#include "report/thread_stack.hpp"
#include "symbolize/source.hpp"
#include "util/process/batch_job.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace exeunt::report {

// An MPI call, and where the program made it. Either part may be unknown.
struct CallSite {
    std::string call;
    symbolize::SourceFrame at;

    bool operator==(const CallSite &) const = default;
};

// Requests of one wait that were begun at one place.
struct Request {
    CallSite begun;
    std::string arguments;
    int count = 1;

    bool operator==(const Request &) const = default;
};

// One thread's blocking call.
struct BlockedCall {
    CallSite site;
    std::string arguments;                       // "MPI_COMM_WORLD, from rank 1, tag 0"
    std::vector<symbolize::SourceFrame> callers; // innermost first
    CallSite inside;               // the call that ran the callback which made this one
    std::vector<Request> requests; // those that lack a partner, the likeliest cause first
    std::vector<symbolize::SourceFrame> library_frames = {}; // between the call and `site`
    symbolize::Exception exception = {};
    int matched_requests = 0; // which are left out of `requests`
    bool polls = false;       // it does not block: the program repeats it, and does nothing else

    bool operator==(const BlockedCall &) const = default;
};

enum class Standing : std::uint8_t { blocked, running, exited, unwatched, unreachable, various };

enum class Role : std::uint8_t {
    cause,     // at the root of the finding
    suspect,   // inside the engine, with no rank to wait for
    held_up,   // it only waits for the others
    bystander, // the finding does not hold for it
};

// Whom the ranks of a group wait for.
enum class Pattern : std::uint8_t {
    same,      // each waits for all of `waits_for`
    shifted,   // each waits for its own rank plus `offsets`, modulo the size of the job
    irregular, // each waits for some of `waits_for`
    any,       // each waits for any one of `waits_for`
};

// Ranks that stand alike.
struct Group {
    RankSet ranks;
    Standing standing = Standing::blocked;
    Role role = Role::bystander;
    std::vector<BlockedCall> calls; // one for each blocked thread
    int example = 0;                // the rank that `calls` and `locks` were read from
    bool same_callers = true;       // known to be the same on all of `ranks`
    bool same_requests = true;
    Pattern pattern = Pattern::same;
    RankSet waits_for;
    RankSet example_waits_for;
    std::vector<int> offsets;
    std::vector<int> waits_for_groups; // indices into Job::groups: the edges of the wait graph
    std::vector<std::string> locks;    // "an exclusive lock on window 1 at its rank 0"
    bool died = false;                 // they exited by a signal or by _exit
    CallSite last_call = {}; // if they died: the example's last blocking call, where that is known

    bool operator==(const Group &) const = default;
};

// The earliest collective of one object on which its members differ.
struct Divergence {
    struct Side {
        RankSet ranks;
        CallSite site; // no call: these ranks never entered it
        std::string arguments;

        bool operator==(const Side &) const = default;
    };
    std::string object;
    std::uint64_t ordinal = 0;
    bool at_or_before = false;
    std::vector<Side> sides;

    bool operator==(const Divergence &) const = default;
};

struct Object {
    std::string label;
    CallSite made;

    bool operator==(const Object &) const = default;
};

struct LiveObjects {
    std::string kind; // "window"
    CallSite made;
    std::uint64_t count = 0;

    bool operator==(const LiveObjects &) const = default;
};

// One of the few ranks that were asked to describe themselves.
struct DescribedRank {
    int rank = 0;
    int group = 0; // an index into Job::groups
    int pid = 0;
    symbolize::Locality locality;
    std::vector<CallSite> last_calls; // oldest first
    std::vector<LiveObjects> live;
    std::vector<ThreadStack> stacks = {}; // of threads outside MPI

    bool operator==(const DescribedRank &) const = default;
};

enum class Fate : std::uint8_t { ends, goes_on, free_deferred };

// Where every rank stands.
struct Job {
    int ranks = 0;
    int nodes = 1;
    bool proven = false;
    bool partial = false; // some nodes gave no answer
    Fate fate = Fate::goes_on;
    std::uint64_t waited_ms = 0;
    std::optional<Divergence> divergence;
    std::vector<Group> groups; // each rank is in one; those that matter most come first
    std::vector<Object> objects;
    std::vector<DescribedRank> described;

    bool operator==(const Job &) const = default;
};

// The process that made the report.
struct Origin {
    std::string version; // of Exeunt
    std::string program;
    std::string host;
    int pid = 0;
    std::string time; // ISO 8601, in UTC
    BatchJob batch = {};
    int ranks = 0;             // of its MPI job, or 0 before init
    std::uint64_t started = 0; // clock ticks since boot, which tell it from others with its pid

    static Origin here_and_now();

    bool operator==(const Origin &) const = default;
};

struct Report {
    Severity severity = Severity::note;
    std::string topic; // "deadlock", "mismatch", "stall", "deferral", "status", or a notice's
    std::string headline;
    Origin origin;
    RankSet ranks;          // those that it is about; empty for the whole job
    std::optional<Job> job; // a notice has none
    std::vector<std::string> details;
    std::vector<std::string> advice;

    bool operator==(const Report &) const = default;
};

Report to_report(const Notice &notice);

enum class Length : std::uint8_t { screen, whole };

// Every line starts with "exeunt:".
std::string to_text(const Report &report, Length length = Length::screen);

std::string to_json(const Report &report);

// As publish(const Notice &).
void publish(const Report &report) noexcept;

} // namespace exeunt::report
