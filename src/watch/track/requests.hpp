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

    // A receive that only has to be counted in `line`: not persistent, exact and not in doubt.
    bool is_plain = false;
    Relaxed<bool> claimed; // a thread is completing or changing it

    Relaxed<int> members;            // of a persistent collective, which is an object of its own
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
    [[gnu::always_inline]] Request &add(Handle handle, Site site, bool persistent,
                                        Ledger::Line *line = nullptr) {
        if (const SoleWriter sole; sole) [[likely]] {
            // The newest with a handle comes first in its chain.
            Request *first = buckets_.of(handle);
            if (first != nullptr && first->is_vacant()) [[likely]]
                return occupy(*first, handle, site, persistent, line);
        }
        return add_under_lock(handle, site, persistent, line);
    }

    // The sequence of the latest request.
    [[nodiscard]] std::uint64_t started() const { return started_; }
    [[nodiscard]] bool are_all_plain() const { return not_plain_ == 0; }

    // Set for good once a receive has had a wildcard or been in doubt.
    Relaxed<bool> statuses_matter;

    // The newest record with this handle among the first `started`, or null. An engine gives the
    // handle of a completed request to another thread or a callback before its record is gone.
    Request *claim(Handle handle, std::uint64_t started = UINT64_MAX) {
        const WriteLock guard(lock_);
        Request *request = find(handle, started);
        if (request != nullptr) request->claimed = true;
        return request;
    }
    static void unclaim(Request &request) { request.claimed = false; }

    // Counts and removes such a record if it is plain. Any other is claimed and returned.
    [[gnu::always_inline]] Request *complete_if_plain(Handle handle, std::uint64_t started) {
        const WriteLock guard(lock_);
        Request *request = find(handle, started);
        if (request == nullptr) [[unlikely]]
            return nullptr;
        if (!request->is_plain) [[unlikely]] {
            request->claimed = true;
            return request;
        }
        vacate(*request);
        Ledger::count_received(*request->line, guard);
        return nullptr;
    }

    // The same for the leading `handles`, until one is not plain. Returns the rest, and sets
    // `any` if there was a record.
    template <class Native>
    std::span<const Native> complete_leading_plain(std::span<const Native> handles,
                                                   const auto &to_handle, std::uint64_t started,
                                                   bool &any) {
        const SoleWriter sole;
        auto next = handles.begin();
        for (; sole && next != handles.end(); ++next) {
            const Handle handle = to_handle(*next);
            if (handle == Request::no_handle) continue;
            Request *request = find(handle, started);
            if (request == nullptr || !request->is_plain) [[unlikely]]
                break;
            vacate(*request);
            Ledger::count_received(*request->line, sole);
            any = true;
        }
        return {next, handles.end()};
    }

    void start(Request &request) {
        const WriteLock guard(lock_);
        request.sequence = started_ = started_ + 1;
        request.in_doubt = false;
        request.state = Request::State::active;
    }

    // Whether claimed or not. `visit` may call `doubt`, but nothing else that writes the tracker.
    template <class Visit>
    void visit_with_handle(Handle handle, Visit visit) {
        const WriteLock guard(lock_);
        for (Request *request = buckets_.of(handle); request != nullptr; request = request->next)
            if (request->handle == handle) visit(*request);
    }
    void doubt(Request &request);

    // By the thread that has claimed it.
    void remove(Request &request);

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

    [[nodiscard]] Request *find(Handle handle, std::uint64_t started) const {
        Request *one = buckets_.of(handle);
        for (; one != nullptr; one = one->next)
            if (one->handle.load(std::memory_order_relaxed) == handle && one->sequence <= started &&
                !one->claimed && handle != Request::no_handle) [[likely]]
                break;
        return one;
    }
    [[gnu::always_inline]] Request &occupy(Request &request, Handle handle, Site site,
                                           bool persistent, Ledger::Line *line) {
        const std::uint64_t sequence = started_ + 1;
        const bool is_plain = line != nullptr && !persistent;
        started_ = sequence;
        if (!is_plain) not_plain_ = not_plain_ + 1;
        request.handle.store(handle, std::memory_order_relaxed);
        request.persistent = persistent;
        request.is_plain = is_plain;
        request.sequence = sequence;
        request.begun.set(site);
        request.line = line;
        request.state = persistent ? Request::State::inactive : Request::State::active;
        return request;
    }
    Request &add_under_lock(Handle handle, Site site, bool persistent, Ledger::Line *line);
    static void vacate(Request &request) {
        request.state = Request::State::vacant;
        request.handle.store(Request::no_handle, std::memory_order_release);
    }
    void remove_locked(Request &request);
    Request &put_vacant_first(Handle handle, Site site);
    std::size_t take_vacant_from_chains();
    void grow();

    RankLimits &limits_;
    Buckets buckets_;
    std::size_t capacity_ = 0;
    Request *spare_ = nullptr; // in no chain
    Relaxed<std::uint64_t> started_;
    Relaxed<std::size_t> not_plain_;
    SpinLock lock_;
    std::atomic<Chunk *> chunks_{nullptr}; // they only grow: the watch may be reading them
};

} // namespace exeunt::watch
