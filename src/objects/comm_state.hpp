// What the members of a communicator, window or file have in common, and the collectives that
// this rank has entered on it.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"
#include "watch/track/collective_log.hpp"

#include <array>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

namespace exeunt::deferred_free {
class Window;
} // namespace exeunt::deferred_free

namespace exeunt::objects {

// World ranks of a communicator's peers. Filled in as they are met, because some engines take
// quadratic time to translate a whole group.
class PeerMap {
public:
    static constexpr int unknown = -1;

    explicit PeerMap(int size);

    [[nodiscard]] int world_rank(int peer) const { return ranks_.get()[peer] - 1; }
    void learn(int peer, int world_rank) { ranks_.get()[peer] = world_rank + 1; }

private:
    // From calloc, so that the pages of a large map cost nothing until they are used.
    std::unique_ptr<Relaxed<int>, void (*)(void *)> ranks_;
};

class Epochs;

struct Membership {
    std::uint64_t id = 0; // the same on every member
    int rank = 0;
    int size = 0;                    // both groups of an intercommunicator
    int peers = 0;                   // ranks that a message can name; 0 for a foreign CommState
    std::uint8_t side = 0;           // 1 or 2 in an intercommunicator
    bool foreign = false;            // shared with another job, or made by an extension
    bool has_session_member = false; // some member's MPI_Finalize may come before its last use
};

struct CommState : Membership {
    explicit CommState(const Membership &membership);
    ~CommState();
    CommState(const CommState &) = delete;
    CommState &operator=(const CommState &) = delete;

    // For the next communicator, window or file that is made from this one. It costs no message.
    std::uint64_t next_child_id() { return mix(id, ++children); }

    // These add up to zero over the members if they all entered the same collectives.
    [[nodiscard]] std::uint64_t checksum_share() const;

    std::atomic<std::uint64_t> children{0};
    std::atomic<int> creators{0}; // threads that are making a child of it
    // Threads have done so at once, here or in an ancestor. Ranks may number such children
    // differently.
    Relaxed<bool> children_raced;
    std::shared_ptr<PeerMap> peer_map; // null where peers are numbered as in MPI_COMM_WORLD
    watch::CollectiveLog log;
    std::unique_ptr<Epochs> epochs;                  // of a window
    std::shared_ptr<deferred_free::Window> deferral; // opaque here; null unless frees are deferred
};

} // namespace exeunt::objects
