#include "watch/track/requests.hpp"

#include <algorithm>
#include <span>

namespace exeunt::watch {
namespace {

constexpr std::size_t first_chunk = 64;
constexpr std::size_t buckets_per_request = 4;
constexpr int most_with_one_handle = 4;

} // namespace

Requests::~Requests() {
    for (const Chunk *chunk = chunks_; chunk != nullptr;) delete std::exchange(chunk, chunk->next);
    if (buckets_.heads != &no_chain) delete[] buckets_.heads;
}

Request &Requests::add_under_lock(Handle handle, Site site, bool persistent, Ledger::Line *line) {
    const WriteLock guard(lock_);
    Request *request = buckets_.of(handle);
    if (request == nullptr || !request->is_vacant()) request = &put_vacant_first(handle, site);
    return occupy(*request, handle, site, persistent, line);
}

void Requests::doubt(Request &request) {
    request.in_doubt = true;
    statuses_matter = true;
    if (std::exchange(request.is_plain, false)) not_plain_ = not_plain_ + 1;
}

void Requests::remove(Request &request) {
    const WriteLock guard(lock_);
    remove_locked(request);
}

void Requests::remove_locked(Request &request) {
    request.peer_map.reset();
    request.members = 0;
    request.about = nullptr;
    request.in_doubt = false;
    request.claimed = false;
    if (!request.is_plain) not_plain_ = not_plain_ - 1;
    vacate(request);
}

Request &Requests::put_vacant_first(Handle handle, Site site) {
    if (const auto observer = on_new_handle.get()) observer(handle, site);
    // An engine may give one handle to all sends that complete at once, as Open MPI does over UCX.
    // Only the latest few can be in a call that has yet to remove them, so the rest are over.
    int found = 0;
    for (Request *earlier = buckets_.of(handle); earlier != nullptr; earlier = earlier->next) {
        if (earlier->handle != handle || earlier->claimed || ++found < most_with_one_handle)
            continue;
        if (earlier->is_receive())
            limit_proof(limits_.messages(earlier->wait.envelope()), LimitReason::unknown_match);
        remove_locked(*earlier);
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

void Requests::clear() {
    for (Chunk *chunk = chunks_; chunk != nullptr; chunk = chunk->next)
        for (Request &request : chunk->requests)
            if (request.state != Request::State::vacant) remove(request);
}

} // namespace exeunt::watch
