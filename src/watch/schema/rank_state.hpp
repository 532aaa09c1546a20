// What the ranks tell the watch: plain data, with ranks numbered as in MPI_COMM_WORLD.
#pragma once

#include "report/thread_stack.hpp"
#include "symbolize/source.hpp"
#include "util/object_kind.hpp"
#include "watch/schema/limits.hpp"

#include <algorithm>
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

// What a message is matched by. In a pattern, the defaults match any.
struct Envelope {
    ObjectId object = no_object;
    int peer = any_rank;
    int tag = any_tag;

    auto operator<=>(const Envelope &) const = default;
    [[nodiscard]] bool is_exact() const { return (peer | tag) >= 0; }
    [[nodiscard]] bool overlaps(const Envelope &other) const {
        return (object == other.object || object == no_object || other.object == no_object) &&
               (peer == other.peer || peer == any_rank || other.peer == any_rank) &&
               (tag == other.tag || tag == any_tag || other.tag == any_tag);
    }
};

struct ProofLimit {
    LimitScope scope = LimitScope::rank;
    LimitReason reason = LimitReason::none;
    Envelope on = {};   // the object, or the pattern of messages
    CallName call = {}; // that caused it, if one did
    SiteKey site = 0;

    bool operator==(const ProofLimit &) const = default;
};

// What every member must pass alike to one collective.
struct CollectiveArgs {
    CallName call = {};       // CallInfo::family, which is the same for calls that match
    int root = no_root;       // a rank of the object
    std::string_view op = {}; // "MPI_SUM", "user-defined", or empty; lives like a CallName
    std::int64_t bytes = 0;   // 0 where members may differ
    SiteKey site = 0;         // not compared

    bool operator==(const CollectiveArgs &) const = default;
};

// One rank's view of a communicator, window, file or persistent collective. The members of an
// object are the ranks that list it. A member that does not list it may have done anything.
struct ObjectState {
    ObjectId id = no_object;
    Kind kind = Kind::comm;
    int size = 0;          // both groups of an intercommunicator
    std::uint8_t side = 0; // 0, or 1 or 2 for the groups of an intercommunicator
    bool freed = false;    // recently: it will enter no further collective

    std::uint64_t entered = 0;               // collectives begun, nonblocking ones too
    std::uint64_t digest = 0;                // of the arguments of all of them
    std::vector<CollectiveArgs> recent = {}; // oldest first; the last is number `entered`
    std::uint64_t prior_digest = 0;          // of all but the last

    bool operator==(const ObjectState &) const = default;
};

enum class DependencyKind : std::uint8_t {
    collective, // members must enter number `ordinal` on `object`; see SyncKind
    receive,    // `ordinal` messages that match (object, peer, tag) must be under way
    send,       // `peer` must match a message of (object, tag); at most `ordinal` from the last
    group_collective, // `peer` must be in a group collective with the same `object` key
    peer,             // `peer` must get past the call that it is in; with `object`, that collective
    lock,             // holders of a conflicting lock on `object` at window rank `peer` must unlock
    engine,           // only on the engine, though `peer` or members of `object` may owe it
                      // progress; with a limit, on something that the watch does not model
};

// Whom a collective cannot finish without. A send is `loose` if the engine may buffer it.
enum class SyncKind : std::uint8_t {
    everyone, // any one missing member holds it up
    root,     // a missing root (`peer`) holds it up; otherwise as loose
    loose,    // it may finish early: held up only if one is missing and no other member can move
};

constexpr int all_targets = -1; // of MPI_Win_lock_all

struct Dependency {
    DependencyKind kind = DependencyKind::engine;
    LimitReason limit = LimitReason::none; // why it cannot be part of a proof
    SyncKind sync = SyncKind::everyone;
    bool exclusive = false;      // lock
    bool granted_only = false;   // lock: engines may lock lazily, so count only granted holders
    bool runs_user_code = false; // a user's operator may be what takes the time
    ObjectId object = no_object;
    int peer = any_rank;
    int tag = any_tag;
    std::uint64_t ordinal = 0;
    std::int64_t bytes = 0; // of a send, or the most that a request may receive
    CallName begun_by = {}; // for a request, the call that began it
    SiteKey begun_at = 0;
    std::uint32_t requests = 1; // that it stands for
    // A receive of any tag that stands for many: only messages in this cell of a KeySketch count.
    std::uint8_t cell = no_cell;

    static constexpr std::uint8_t no_cell = UINT8_MAX;

    bool operator==(const Dependency &) const = default;
    [[nodiscard]] Envelope envelope() const { return {object, peer, tag}; }
    [[nodiscard]] bool is_limited() const { return limit != LimitReason::none; }
};

// One thread in one blocking call, or one of the calls of a polling loop. Those come last.
struct Wait {
    CallName call;
    SiteKey site = 0;
    CallName inside = {};        // the call that ran the callback which made this call
    bool any_dependency = false; // one is enough (MPI_Waitany); otherwise all are
    bool can_defer = false;      // MPI_Win_free in its barrier, on dependencies[0].object
    bool asleep = false;         // in the kernel, of its own will
    std::uint64_t cpu_ns = 0;    // of the thread, so far
    std::vector<Dependency> dependencies = {};
    // Changes whenever the thread is found in a signal handler, and once more when it is back.
    std::uint64_t interruptions = 0;
    bool naps = false;  // it polls the engine only for a small share of the time
    bool polls = false; // the call does not block, but the program repeats it and does nothing else
    bool on_requests = false;
    bool holds_up_finalize = false; // the thread is the one to finalize, or that one joins it

    bool operator==(const Wait &) const = default;
};

// Messages begun to, and received from, one peer. A key that found no room is counted in the
// peer's shared line, which has `object == no_object`. Each key stays wholly in one line.
struct LedgerLine {
    ObjectId object = no_object;
    int peer = 0;
    int tag = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::vector<std::uint64_t> sketches = {}; // of a shared line: a KeySketch for each count

    bool operator==(const LedgerLine &) const = default;
};

// Posted, by a request or a blocking call, and not yet counted as received. A receive that was
// freed while active stays posted for good.
struct PostedReceive {
    ObjectId object = no_object;
    int peer = any_rank;
    int tag = any_tag;
    std::uint64_t count = 1;

    bool operator==(const PostedReceive &) const = default;
};

struct HeldLock {
    ObjectId window = no_object;
    int target = 0; // a rank of the window, or all_targets
    bool exclusive = false;
    bool granted = false; // known to be, even on an engine that locks lazily

    bool operator==(const HeldLock &) const = default;
};

// What the kernel shows of a rank's traffic. Only a blocked rank in a job on several nodes looks.
struct NetworkUse {
    LimitReason limit = LimitReason::network_unseen; // none: every queue is empty
    std::uint64_t tcp_bytes = 0;                     // sent and received so far

    bool operator==(const NetworkUse &) const = default;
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
    std::uint64_t other_cpu_ns = 0; // of threads that are not in `waits` and could call MPI
    std::vector<ProofLimit> limits = {};
    bool died = false; // of an exited rank: it left no state, so its lists above say nothing
    std::vector<Wait> waits = {};
    std::vector<ObjectState> objects = {};
    std::vector<LedgerLine> ledger = {}; // these three are empty while it is running
    std::vector<PostedReceive> posted = {};
    std::vector<HeldLock> locks = {};
    std::uint64_t traffic = 0; // while it is running: changes with calls that do not block
    // It is in no MPI call, and its threads sleep where only each other could wake them. It counts
    // as running, but lists its messages and locks.
    bool dormant = false;
    bool has_session = false;
    NetworkUse network = {};

    bool operator==(const RankState &) const = default;
    [[nodiscard]] bool is_limited(LimitScope scope, const Envelope &on = {}) const {
        return std::ranges::any_of(limits, [&](const ProofLimit &limit) {
            return limit.scope == scope && limit.on.overlaps(on);
        });
    }
    // Whether it could take a step though none of its waits ends.
    [[nodiscard]] bool may_act_unseen() const {
        return is_limited(LimitScope::rank) || is_limited(LimitScope::threads);
    }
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

struct PastCall {
    CallName call;
    SiteKey site = 0;
};

struct ObjectDetail {
    ObjectId id = no_object;
    std::string label; // "MPI_COMM_WORLD", "window 3", "communicator 2 \"rows\""
    CallAt made;       // no call for a predefined object
    std::uint64_t entered = 0;
    std::vector<PastCall> calls = {}; // its last collectives; the last is number `entered`
};

struct LiveObjects {
    Kind kind = Kind::comm;
    CallAt made;
    std::uint64_t count = 0;
};

struct WaitDetail {
    std::vector<symbolize::SourceFrame> frames; // the call first, then its callers
    CallAt inside;
    symbolize::Exception exception = {};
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
    std::vector<SiteDetail> sites;     // of its waits, requests and recent collectives
    std::vector<ObjectDetail> objects; // those that it waits on come first; bounded
    std::vector<CallAt> last_calls;    // oldest first
    std::vector<LiveObjects> live;     // the largest groups first; bounded
    std::vector<Deferral> deferrals;
    std::vector<std::string> last_error = {}; // the explanation of one that the program was handed
    std::vector<report::ThreadStack> stacks = {}; // if no thread is blocked in MPI
};

} // namespace exeunt::watch
