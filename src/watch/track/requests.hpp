// The requests that this process has begun and not yet completed or freed.
#pragma once

#include "watch/track/ledger.hpp"
#include "watch/track/slot.hpp"

#include <memory>

// A request only carries pointers to these, for the layers above.
namespace exeunt::objects {
class PeerMap;
struct Object;
} // namespace exeunt::objects

namespace exeunt::watch {

struct alignas(64) Request {
    enum class State : std::uint8_t { vacant, inactive, active };

    static constexpr Handle no_handle = ~Handle{0};

    // A vacant record stays in its chain, since engines soon use the same handle again.
    std::atomic<Handle> handle{no_handle};
    Request *next = nullptr;
    Relaxed<State> state;
    Relaxed<bool> persistent;
    Relaxed<bool> in_doubt; // cancelled, or in a call that failed: it may be over already

    Relaxed<int> members; // of a persistent collective, which is an object of its own
    Relaxed<Claimant> claimed_by;
    Relaxed<std::uint64_t> sequence; // of its start, among this process's requests
    SharedSite begun;
    WaitRecord wait;
    Ledger::Line *line = nullptr;               // of a receive whose key has one of its own
    std::shared_ptr<objects::PeerMap> peer_map; // of a receive from any source
    // The communicator of such a receive, the one that MPI_Comm_idup makes, or the datatype of a
    // reduction with a user-defined operator.
    Relaxed<const objects::Object *> about;

    [[nodiscard]] bool is_receive() const { return wait.kind() == DependencyKind::receive; }
    [[nodiscard]] bool is_vacant() const {
        return handle.load(std::memory_order_acquire) == no_handle;
    }
};

class Requests {
    static inline constinit Request *no_chain = nullptr;

    struct Buckets {
        Request **heads = &no_chain;
        std::size_t mask = 0;

        [[nodiscard]] Request *&of(Handle handle) const { return heads[spread(handle) & mask]; }
    };

public:
    constexpr explicit Requests(RankLimits &limits) : limits_(limits) {}
    ~Requests();
    Requests(const Requests &) = delete;
    Requests &operator=(const Requests &) = delete;

    // Told of most handles that are new to this table, off the fast path. It must add no request.
    Relaxed<void (*)(Handle, Site)> on_new_handle;

    // Active unless persistent. The caller fills in its `wait`.
    Request &add(Handle handle, Site site, bool persistent) {
        if (concurrent) [[unlikely]]
            return add_under_lock(handle, site, persistent);
        return add_alone(handle, site, persistent);
    }

    // A thread claims a request before the engine can complete it: from then on the engine may
    // give the same handle to another thread.
    class Claimer {
    public:
        Claimer(Requests &all, const Slot &slot)
            : guard_(all.lock_), buckets_(all.buckets_), claimant_(slot.claimant) {}

        // Null if the handle is unknown, or claimed.
        [[nodiscard]] Request *claim(Handle handle) const {
            for (Request *one = buckets_.of(handle); one != nullptr; one = one->next) {
                if (one->handle.load(std::memory_order_relaxed) == handle &&
                    one->claimed_by == unclaimed && handle != Request::no_handle) [[likely]] {
                    one->claimed_by = claimant_;
                    return one;
                }
            }
            return nullptr;
        }

    private:
        LockIfConcurrent guard_;
        Buckets buckets_;
        Claimant claimant_;
    };
    Request *claim(Handle handle, const Slot &slot) { return Claimer(*this, slot).claim(handle); }
    static void unclaim(Request &request) { request.claimed_by = unclaimed; }

    void start(Request &request) {
        const LockIfConcurrent guard(lock_);
        request.sequence = ++started_;
        request.in_doubt = false;
        request.state = Request::State::active;
    }

    // Whoever has claimed them.
    template <class Visit>
    void visit_with_handle(Handle handle, Visit visit) {
        const LockIfConcurrent guard(lock_);
        for (Request *request = buckets_.of(handle); request != nullptr; request = request->next)
            if (request->handle == handle) visit(*request);
    }

    // Marks the requests of a failed call as in doubt: it may never return to say which are
    // complete.
    void doubt_claims_of(const Slot &slot);

    // By the thread that has claimed it.
    static void remove(Request &request) {
        request.peer_map.reset();

        request.members = 0;
        request.about = nullptr;
        remove_plain(request);
    }

    // For a receive that is not persistent, and has no wildcard.
    static void remove_plain(Request &request) {
        request.state = Request::State::vacant;
        request.handle.store(Request::no_handle, std::memory_order_release);
    }

    // From any thread. What it sees holds only while no thread of this process moves.
    template <class Visit>
    void visit(Visit visit) const {
        for (const Chunk *chunk = chunks_.load(std::memory_order_acquire); chunk != nullptr;
             chunk = chunk->next)
            for (const Request &request : chunk->requests)
                if (request.state != Request::State::vacant) visit(request);
    }

    // When the engine has ended, and taken its requests with it.
    void clear();

private:
    struct Chunk {
        std::vector<Request> requests;
        Chunk *next = nullptr;
    };

    // The newest with a handle comes first in its chain.
    Request &add_alone(Handle handle, Site site, bool persistent) {
        Request *request = buckets_.of(handle);
        if (request == nullptr || !request->is_vacant()) [[unlikely]]
            request = &put_vacant_first(handle, site);
        request->handle.store(handle, std::memory_order_relaxed);
        request->claimed_by = unclaimed;
        request->persistent = persistent;
        request->in_doubt = false;
        request->sequence = ++started_;
        request->begun.set(site);
        request->line = nullptr;
        request->state = persistent ? Request::State::inactive : Request::State::active;
        return *request;
    }
    Request &add_under_lock(Handle handle, Site site, bool persistent);
    Request &put_vacant_first(Handle handle, Site site);
    std::size_t take_vacant_from_chains();
    void grow();

    RankLimits &limits_;
    Buckets buckets_;
    std::size_t capacity_ = 0;
    Request *spare_ = nullptr; // in no chain
    std::uint64_t started_ = 0;
    SpinLock lock_;
    std::atomic<Chunk *> chunks_{nullptr}; // they only grow: the watch may be reading them
};

} // namespace exeunt::watch
