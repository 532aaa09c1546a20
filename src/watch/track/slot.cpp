#include "watch/track/slot.hpp"

#include "util/scope.hpp"
#include "watch/track/tracker.hpp"
#include "watch/track/writers.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace exeunt::watch {
namespace {

// A key's destructor, unlike a thread_local's, does not run in exit(), where static destructors may
// still call MPI.
void give_back_at_thread_exit(Slot &slot) {
    static pthread_key_t key;
    static const bool has_key = pthread_key_create(&key, [](void *ended) {
                                    this_slot = nullptr;
                                    tracker.slots.give_back(*static_cast<Slot *>(ended));
                                }) == 0;
    if (has_key) pthread_setspecific(key, &slot);
}

// A count that is moved stays even: if its thread is blocked, the watch misses that one call.
void move_sequence(Slot &slot, CallSequence &to) {
    to.history = slot.sequence.load()->history;
    to.set_count((slot.read_sequence() + 2) & ~std::uint64_t{1});
    slot.sequence.store(&to, std::memory_order_release);
}

void share(Slot &slot, CallSequence &shared) {
    move_sequence(slot, shared);
    slot.poll_state = &shared.polls;
}

} // namespace

void Slot::set_peers(std::vector<int> world_ranks) {
    const std::lock_guard guard(peers_lock);
    peers.swap(world_ranks);
}

Slot &SlotPool::take(int thread_id) {
    const std::lock_guard guard(lock_);
    auto place = std::ranges::find(slots_, 0, [](auto &slot) { return slot->thread_id.get(); });
    if (place == slots_.end()) {
        const std::size_t index = slots_.size();
        place = slots_.insert(place, std::make_unique<Slot>());
        if (index < sequences_.size()) share(**place, sequences_[index]);
        count_ = static_cast<int>(slots_.size());
    }
    (*place)->thread_id = thread_id;
    return **place;
}

void SlotPool::give_back(Slot &slot) {
    slot.unblock();
    slot.polls().note_progress();
    slot.frame.call = nullptr;
    const std::lock_guard guard(lock_);
    slot.thread_id = 0;
}

std::vector<Slot *> SlotPool::all() const {
    std::vector<Slot *> all;
    const std::lock_guard guard(lock_);
    std::ranges::transform(slots_, std::back_inserter(all), &std::unique_ptr<Slot>::get);
    return all;
}

std::optional<ShareLog::Entry> SlotPool::shares_of(ObjectId object, std::uint64_t ordinal) const {
    for (const Slot *slot : all())
        if (auto entry = slot->shares.find(object, ordinal)) return entry;
    return std::nullopt;
}

void SlotPool::share_sequences(std::span<CallSequence> sequences) {
    const std::lock_guard guard(lock_);
    sequences_ = sequences;
    for (std::size_t index = 0; index < std::min(slots_.size(), sequences.size()); index++)
        share(*slots_[index], sequences[index]);
}

void SlotPool::unshare_sequences_after_fork() {
    lock_.unlock(); // its holder, if any, was not copied
    sequences_ = {};
    if (this_slot == nullptr) return;
    move_sequence(*this_slot, this_slot->private_sequence);
    this_slot->poll_state = &this_slot->private_polls;
}

Slot &own_slot() {
    if (this_slot != nullptr) return *this_slot;
    this_slot = &tracker.slots.take(gettid());
    if (concurrent && tracker.slots.count() > 1) admit_several_writers();
    this_slot->usually_blocked = own_blocked_signals();
    give_back_at_thread_exit(*this_slot);
    return *this_slot;
}

} // namespace exeunt::watch
