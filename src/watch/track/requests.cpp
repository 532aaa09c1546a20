#include "watch/track/requests.hpp"

#include <algorithm>
#include <mutex>
#include <span>

namespace exeunt::watch {
namespace {

constexpr std::size_t first_chunk = 64;
constexpr std::size_t buckets_per_request = 4;

} // namespace

Requests::~Requests() {
    for (const Chunk *chunk = chunks_; chunk != nullptr;) delete std::exchange(chunk, chunk->next);
    if (buckets_.heads != &no_chain) delete[] buckets_.heads;
}

Request &Requests::add_under_lock(Handle handle, Site site, bool persistent) {
    const std::lock_guard guard(lock_);
    return add_alone(handle, site, persistent);
}

Request &Requests::put_vacant_first(Handle handle, Site site) {
    if (const auto observer = on_new_handle.get()) observer(handle, site);
    // An engine may give one handle to all sends that complete at once, as Open MPI does over UCX.
    // A record that nobody is waiting for is then over, and must not lengthen the chain.
    for (Request *earlier = buckets_.of(handle); earlier != nullptr; earlier = earlier->next) {
        if (earlier->handle != handle || earlier->claimed_by != unclaimed) continue;
        if (earlier->is_receive())
            limit_proof(limits_.messages(earlier->wait.envelope()), LimitReason::unknown_match);
        remove(*earlier);
    }
    Request **link = &buckets_.of(handle);
    while (*link != nullptr && !(*link)->is_vacant()) link = &(*link)->next;
    if (*link == nullptr) {
        // Half of them are spare after this, so its cost is spread over as many adds.
        if (spare_ == nullptr && 2 * take_vacant_from_chains() <= capacity_) grow();
        link = &spare_;
    }
    Request &request = **link;
    *link = request.next;
    request.next = std::exchange(buckets_.of(handle), &request);
    return request;
}

std::size_t Requests::take_vacant_from_chains() {
    std::size_t taken = 0;
    for (Request *&head : std::span(buckets_.heads, buckets_.mask + 1)) {
        for (Request **link = &head; *link != nullptr;) {
            Request &request = **link;
            if (!request.is_vacant()) {
                link = &request.next;
                continue;
            }
            *link = std::exchange(request.next, spare_);
            spare_ = &request;
            taken++;
        }
    }
    return taken;
}

// Doubles the requests and the buckets.
void Requests::grow() {
    const std::size_t added = std::max(first_chunk, capacity_);
    auto chunk = std::make_unique<Chunk>(Chunk{std::vector<Request>(added), chunks_});
    const std::size_t count = (capacity_ + added) * buckets_per_request;
    const Buckets old = std::exchange(buckets_, {new Request *[count](), count - 1});
    capacity_ += added;

    for (Request *&head : std::span(old.heads, old.mask + 1)) {
        while (Request *request = head) {
            head = std::exchange(request->next, nullptr);
            // At the end of its chain, so that the newest with a handle is still found first.
            Request **link = &buckets_.of(request->handle);
            while (*link != nullptr) link = &(*link)->next;
            *link = request;
        }
    }
    if (old.heads != &no_chain) delete[] old.heads;

    for (std::size_t index = added; index-- > 0;)
        chunk->requests[index].next = std::exchange(spare_, &chunk->requests[index]);
    chunks_.store(chunk.release(), std::memory_order_release);
}

void Requests::doubt_claims_of(const Slot &slot) {
    const LockIfConcurrent guard(lock_);
    for (Chunk *chunk = chunks_; chunk != nullptr; chunk = chunk->next)
        for (Request &request : chunk->requests)
            if (request.claimed_by == slot.claimant) request.in_doubt = true;
}

void Requests::clear() {
    for (Chunk *chunk = chunks_; chunk != nullptr; chunk = chunk->next)
        for (Request &request : chunk->requests)
            if (request.state != Request::State::vacant) remove(request);
}

} // namespace exeunt::watch
