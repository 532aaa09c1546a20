// What the ranks tell the watch: plain data, with ranks numbered as in MPI_COMM_WORLD.
#pragma once

#include "report/thread_stack.hpp"
#include "symbolize/source.hpp"
#include "util/object_kind.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace exeunt::watch {

// The same on every member of an object.
using ObjectId = std::uint64_t;

// The same for one call site in every process of one program.
using SiteKey = std::uint64_t;

// Such as "MPI_Barrier". The text lives as long as the process.
using CallName = std::string_view;

constexpr ObjectId no_object = 0;
constexpr ObjectId world_id = 1;
constexpr ObjectId finalize_barrier_id = 2; // all ranks; its one collective is MPI_Finalize

constexpr int any_rank = -1;
constexpr int any_tag = -1;
constexpr int no_root = -1;

// Post/start/complete/wait is counted as messages on the window, with these tags.
constexpr int post_tag = 0;
constexpr int complete_tag = 1;
// So are the arrivals of the two leaders of MPI_Intercomm_create, on their group collective's key.
constexpr int leader_tag = INT32_MAX;

// What every member must pass alike to one collective.
struct CollectiveArgs {
    CallName call = {};       // CallInfo::family, which is the same for calls that match
    int root = no_root;       // a rank of the object
    std::string_view op = {}; // "MPI_SUM", "user-defined", or empty; lives like a CallName
    std::int64_t bytes = 0;   // 0 where members may differ
    SiteKey site = 0;         // not compared
};

// One rank's view of a communicator, window, file or persistent collective. The members of an
// object are the ranks that list it. A member that does not list it may have done anything.
struct ObjectState {
    ObjectId id = no_object;
    Kind kind = Kind::comm;
    int size = 0;              // both groups of an intercommunicator
    std::uint8_t side = 0;     // 0, or 1 or 2 for the groups of an intercommunicator
    bool freed = false;        // recently: it will enter no further collective
    bool trusted = true;       // false once a collective failed, since the counts may be off
    std::uint64_t entered = 0; // collectives begun, nonblocking ones too
    std::uint64_t digest = 0;  // of all their signatures
    std::vector<CollectiveArgs> recent = {}; // oldest first; the last is number `entered`
    std::uint64_t prior_digest = 0;          // of all but the last
};

enum class DependencyKind : std::uint8_t {
    collective,       // members must enter number `ordinal` on `object`; see SyncKind
    receive,          // `ordinal` messages that match (object, peer, tag) must be under way
    send,             // `peer` must match message number `ordinal` of (object, tag); 0: not known
    group_collective, // `peer` must be in a wait that has a group collective need with the same
                      // `object` key
    peer,             // `peer` must get past the call that it is in; with `object`, that collective
    lock,             // holders of a conflicting lock on `object` at window rank `peer` must unlock
    engine,  // only on the engine, though `peer` or members of `object` may owe it progress
    unknown, // not modelled: a spawned job, a generalized or partitioned request
};

// Whom a collective cannot finish without.
enum class SyncKind : std::uint8_t {
    everyone, // any one missing member holds it up
    root,     // a missing root (`peer`) holds it up; otherwise as loose
    loose,    // it may finish early: held up only if one is missing and no other member can move
};

enum class Certainty : std::uint8_t {
    sure,            // it cannot complete without the step
    unless_buffered, // a standard send, seen incomplete, that the engine might still buffer
    maybe_done,      // it may be complete already, so it is never part of a proof
};

constexpr int all_targets = -1; // of MPI_Win_lock_all

struct Dependency {
    DependencyKind kind = DependencyKind::unknown;
    Certainty certainty = Certainty::sure;
    SyncKind sync = SyncKind::everyone;
    bool exclusive = false;      // lock
    bool granted_only = false;   // lock: engines may lock lazily, so count only granted holders
    bool runs_user_code = false; // a user's operator may be what takes the time
    ObjectId object = no_object;
    int peer = any_rank;
    int tag = any_tag;
    std::uint64_t ordinal = 0;
    std::int64_t bytes = 0; // send
    CallName begun_by = {}; // for a request, the call that began it
    SiteKey begun_at = 0;
};

// One thread in one blocking call.
struct Wait {
    CallName call;
    SiteKey site = 0;
    CallName inside = {};        // the call that ran the callback which made this call
    bool any_dependency = false; // one need is enough (MPI_Waitany); otherwise all are
    bool can_defer = false;      // MPI_Win_free in its gate; needs[0] names the window
    bool asleep = false;         // in the kernel, of its own will
    std::uint64_t cpu_ns = 0;    // of the thread, so far
    std::vector<Dependency> dependencies = {};
    // Changes whenever the thread is found in a signal handler, and once more when it is back.
    std::uint64_t interruptions = 0;
    bool naps = false; // it polls the engine only for a small share of the time
};

// Messages begun to, and received from, one peer. A key that found no room is counted in the
// peer's line with `object == no_object`. Each key stays wholly in one line.
struct LedgerLine {
    ObjectId object = no_object;
    int peer = 0;
    int tag = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
};

// Posted, by a request or a blocking call, and not yet counted as received.
struct PostedReceive {
    ObjectId object = no_object;
    int peer = any_rank;
    int tag = any_tag;
};

struct HeldLock {
    ObjectId window = no_object;
    int target = 0; // a rank of the window, or all_targets
    bool exclusive = false;
    bool granted = false; // known to be, even on an engine that locks lazily
};

enum class RunState : std::uint8_t {
    running,     // no thread is in a blocking call, or one moved during the capture
    blocked,     // `waits` is not empty
    exited,      // without finalize: it takes no further step
    unwatched,   // stopped, in a debugger, past finalize, or it gave no answer
    unreachable, // its node gave no answer
};

struct RankState {
    int rank = 0;
    int node = 0;
    RunState run_state = RunState::unwatched;
    std::uint64_t activity = 0;     // changes with every call that matters, and with file I/O
    bool other_callers = false;     // a thread that is not in `waits` could call MPI
    std::uint64_t other_cpu_ns = 0; // of those threads
    bool ledger_full = false;       // peers with no catch-all line may have uncounted messages
    bool ledger_inexact = false;    // `received` may be low and `sent` high: no proof about sends
    std::vector<Wait> waits = {};
    std::vector<ObjectState> objects = {};
    std::vector<LedgerLine> ledger = {}; // these three are empty while it is running
    std::vector<PostedReceive> posted = {};
    std::vector<HeldLock> locks = {};
};

struct Snapshot {
    int nodes = 1;
    std::vector<RankState> ranks; // indexed by rank
};

// The rest is text, which only the few ranks that a report shows are asked for.

struct CallAt {
    std::string call;
    symbolize::SourceFrame at;
};

struct SiteDetail {
    SiteKey key = 0;
    symbolize::SourceFrame at;
};

struct ObjectDetail {
    ObjectId id = no_object;
    std::string label; // "MPI_COMM_WORLD", "window 3", "communicator 2 \"rows\""
    CallAt made;       // no call for a predefined object
};

struct LiveObjects {
    Kind kind = Kind::comm;
    CallAt made;
    std::uint64_t count = 0;
};

struct WaitDetail {
    std::vector<symbolize::SourceFrame> frames; // the call first, then its callers
    CallAt inside;
};

struct Deferral {
    std::string window; // its label
    CallAt freed;
    std::uint64_t count = 0; // at this site
};

struct RankDetail {
    int rank = 0;
    int pid = 0;
    symbolize::Locality locality;
    std::vector<WaitDetail> waits;     // in the order of RankState::waits
    std::vector<SiteDetail> sites;     // of its waits, needs and recent signatures
    std::vector<ObjectDetail> objects; // those that it waits on come first; bounded
    std::vector<CallAt> last_calls;    // oldest first
    std::vector<LiveObjects> live;     // the largest groups first; bounded
    std::vector<Deferral> deferrals;
    std::vector<report::ThreadStack> stacks = {}; // if no thread is blocked in MPI
};

} // namespace exeunt::watch
