#include "watch/track/slot.hpp"

#include "util/scope.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace exeunt::watch {
namespace {

constexpr Claimant claimants_per_slot = Claimant{1} << 48;

struct Pool {
    Pool() {
        // A key's destructor, unlike a thread_local's, does not run in exit(), where static
        // destructors may still call MPI.
        has_key = pthread_key_create(&key, [](void *slot) {
                      static_cast<Slot *>(slot)->unblock();
                      static_cast<Slot *>(slot)->frame.call = nullptr;
                      this_slot = nullptr;
                      const std::lock_guard guard(immortal<Pool>().lock);
                      static_cast<Slot *>(slot)->thread_id = 0;
                  }) == 0;
    }

    SpinLock lock;
    std::vector<Slot *> slots;
    std::span<CallSequence> sequences;
    pthread_key_t key{};
    bool has_key = false;
};

// A count that is moved stays even: if its thread is blocked, the watch misses that one call.
void move_sequence(Slot &slot, std::atomic<std::uint64_t> &to) {
    to.store((slot.read_sequence() + 2) & ~std::uint64_t{1}, std::memory_order_relaxed);
    slot.sequence.store(&to, std::memory_order_release);
}

} // namespace

void Slot::set_peers(std::vector<int> world_ranks) {
    const std::lock_guard guard(peers_lock);
    peers.swap(world_ranks);
}

Slot &own_slot() {
    if (this_slot != nullptr) return *this_slot;
    auto &pool = immortal<Pool>();
    const std::lock_guard guard(pool.lock);
    auto place = std::ranges::find(pool.slots, 0, [](Slot *slot) { return slot->thread_id.get(); });
    if (place == pool.slots.end()) {
        const std::size_t index = pool.slots.size();
        place = pool.slots.insert(place, new Slot());
        (*place)->claimant = (*place)->last_claimant = index * claimants_per_slot + 1;
        if (index < pool.sequences.size()) move_sequence(**place, pool.sequences[index].count);
        slot_count = static_cast<int>(pool.slots.size());
    }
    this_slot = *place;
    this_slot->thread_id = gettid();
    this_slot->usually_blocked = own_blocked_signals();
    if (pool.has_key) pthread_setspecific(pool.key, this_slot);
    return *this_slot;
}

std::vector<Slot *> all_slots() {
    auto &pool = immortal<Pool>();
    const std::lock_guard guard(pool.lock);
    return pool.slots;
}

void share_sequences(std::span<CallSequence> sequences) {
    auto &pool = immortal<Pool>();
    const std::lock_guard guard(pool.lock);
    pool.sequences = sequences;
    for (std::size_t index = 0; index < std::min(pool.slots.size(), sequences.size()); index++)
        move_sequence(*pool.slots[index], sequences[index].count);
}

void unshare_sequences_after_fork() {
    auto &pool = immortal<Pool>();
    pool.lock.unlock(); // its holder, if any, was not copied
    pool.sequences = {};
    if (this_slot != nullptr) move_sequence(*this_slot, this_slot->private_sequence);
}

} // namespace exeunt::watch
