// What the members of a communicator, window or file have in common, and the collectives that
// this rank has entered on it.
#pragma once

#include "base/site.hpp"
#include "base/threading.hpp"

#include <array>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

namespace exeunt::registry {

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

// What every member must pass alike to one collective.
struct Signature {
    const CallInfo *call = nullptr;
    int root = -1;
    std::uint8_t op = 0; // Object::op_code
    std::int64_t bytes = 0;

    // What it adds to a digest.
    [[nodiscard]] std::uint64_t weight() const {
        return call->hash + (std::uint64_t{op} << 32) + static_cast<std::uint32_t>(root) +
               static_cast<std::uint64_t>(bytes) * golden_ratio;
    }
};

class Trace {
public:
    static constexpr std::size_t remembered = 8;

    struct Step {
        Signature signature;
        const void *return_address = nullptr;
    };
    struct View {
        std::uint64_t entered = 0;
        std::uint64_t digest = 0;
        std::vector<Step> recent;       // oldest first
        std::uint64_t prior_digest = 0; // of all but the last
        bool torn = false; // it was being written all the time, so none of the above holds
    };

    struct Cell {
        Relaxed<const CallInfo *> call;
        Relaxed<const void *> return_address;
        Relaxed<std::int64_t> bytes;
        Relaxed<int> root;
        Relaxed<std::uint8_t> op;
    };
    using Ring = std::array<Cell, remembered>;

    Trace() = default;
    ~Trace() { delete ring_.load(); }
    Trace(const Trace &) = delete;
    Trace &operator=(const Trace &) = delete;

    // Made on first use.
    Ring &ring() {
        Ring *known = ring_.load(std::memory_order_acquire);
        return *(known != nullptr ? known : make_ring());
    }

    // These return the collective's number, from 1. The standard lets only one thread at a time
    // begin a collective on an object (MPI-4.1, 11.6.2), but engines let more, on MPI_COMM_SELF
    // above all.
    std::uint64_t enter(const Signature &signature, const void *return_address) {
        return enter(ring(), signature, signature.weight(), return_address);
    }
    std::uint64_t enter(Ring &ring, const Signature &signature, const std::uint64_t &weight,
                        const void *return_address) {
        return record(ring, signature, return_address,
                      [&] { digest_ = extended(digest_, weight); });
    }
    // A free is left out of the digest: a member may leave it to finalize.
    std::uint64_t enter_free(const CallInfo &call, const void *return_address) {
        return record(ring(), {&call, left_out}, return_address, [] {});
    }

    [[nodiscard]] std::uint64_t digest() const { return digest_; }

    // From any thread.
    [[nodiscard]] View view() const;

private:
    static constexpr int left_out = INT32_MIN; // as a cell's root: it is not in the digest
    static constexpr int digest_rotation = 29;

    static std::uint64_t extended(std::uint64_t digest, std::uint64_t weight) {
        return (std::rotl(digest, digest_rotation) + weight) * golden_ratio;
    }
    static std::uint64_t shortened(std::uint64_t digest, std::uint64_t weight);

    template <class Digest>
    std::uint64_t record(Ring &ring, const Signature &signature, const void *return_address,
                         const Digest &update_digest) {
        const LockIfConcurrent guard(writing_);
        // Even if threads race below MPI_THREAD_MULTIPLE, the last of them leaves it even.
        const std::uint64_t version = version_.load(std::memory_order_relaxed) & ~std::uint64_t{1};
        version_.store(version + 1, std::memory_order_relaxed);
        fence(std::memory_order_release);
        Cell &cell = ring[version / 2 % remembered];
        cell.call = signature.call;
        cell.return_address = return_address;
        cell.bytes = signature.bytes;
        cell.root = signature.root;
        cell.op = signature.op;
        update_digest();
        version_.store(version + 2, std::memory_order_release);
        return version / 2 + 1;
    }
    Ring *make_ring();

    std::atomic<std::uint64_t> version_{0}; // twice the count, and odd during a write
    Relaxed<std::uint64_t> digest_;
    std::atomic<Ring *> ring_{nullptr};
    SpinLock writing_;
};

class Epochs;

struct Membership {
    std::uint64_t id = 0; // the same on every member
    int rank = 0;
    int size = 0;                    // both groups of an intercommunicator
    int peers = 0;                   // ranks that a message can name; 0 for a foreign team
    std::uint8_t side = 0;           // 1 or 2 in an intercommunicator
    bool foreign = false;            // shared with another job, or made by an extension
    bool has_session_member = false; // some member's MPI_Finalize may come before its last use
};

struct Team : Membership {
    explicit Team(const Membership &membership);
    ~Team();
    Team(const Team &) = delete;
    Team &operator=(const Team &) = delete;

    // For the next communicator, window or file that is made from this one. It costs no message.
    std::uint64_t next_child_id() { return mix(id, ++children); }

    // These add up to zero over the members if they all entered the same collectives.
    [[nodiscard]] std::uint64_t share_of_balance() const;

    Relaxed<bool> trusted{true}; // false once a collective failed: counts may then differ
    std::atomic<std::uint64_t> children{0};
    std::atomic<int> creators{0}; // threads that are making a child of it
    // Threads have done so at once, here or in an ancestor. Ranks may number such children
    // differently.
    Relaxed<bool> children_raced;
    std::shared_ptr<PeerMap> peer_map; // null where peers are numbered as in MPI_COMM_WORLD
    Trace trace;
    std::unique_ptr<Epochs> epochs; // of a window
};

} // namespace exeunt::registry
