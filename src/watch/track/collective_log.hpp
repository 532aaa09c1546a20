// The collectives that this rank has entered on one communicator, window or file.
#pragma once

#include "util/seq_lock.hpp"
#include "util/site.hpp"
#include "util/threading.hpp"
#include "watch/track/limits.hpp"
#include "watch/track/writers.hpp"

#include <array>
#include <bit>
#include <optional>
#include <vector>

namespace exeunt::watch {

// What every member must pass alike to one collective.
struct LoggedArgs {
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

class CollectiveLog {
public:
    static constexpr std::size_t remembered = 8;         // with their arguments, for every snapshot
    static constexpr std::size_t remembered_sites = 128; // for a report

    struct Entry {
        LoggedArgs args;
        const void *return_address = nullptr;
    };
    struct View {
        std::uint64_t entered = 0;
        std::uint64_t digest = 0;
        std::vector<Entry> recent;      // oldest first
        std::uint64_t prior_digest = 0; // of all but the last
        bool torn = false; // it was being written all the time, so none of the above holds
    };

    CollectiveLog() = default;
    ~CollectiveLog() { delete ring_.load(); }
    CollectiveLog(const CollectiveLog &) = delete;
    CollectiveLog &operator=(const CollectiveLog &) = delete;

    // These return the collective's number, from 1. The standard lets only one thread at a time
    // begin a collective on an object (MPI-4.1, 11.6.2), but engines let more, on MPI_COMM_SELF
    // above all.
    std::uint64_t enter(const LoggedArgs &args, const void *return_address) {
        return record(args, return_address, [&] { digest_ = extended(digest_, args.weight()); });
    }
    // A free is left out of the digest: a member may leave it to finalize.
    std::uint64_t enter_free(const CallInfo &call, const void *return_address) {
        return record({&call, left_out}, return_address, [] {});
    }

    [[nodiscard]] std::uint64_t next_number() const { return version_.count() / 2 + 1; }
    [[nodiscard]] std::uint64_t digest() const { return digest_; }

    // From any thread.
    [[nodiscard]] View view() const;
    // Of the collectives up to number `entered`, oldest first. Empty if another has begun since.
    [[nodiscard]] std::vector<Site> sites(std::uint64_t entered) const;

    // Collective number `ordinal`, if it is among the latest.
    [[nodiscard]] std::optional<Entry> find(std::uint64_t ordinal) const {
        const View latest = view();
        const std::uint64_t age = latest.entered - ordinal;
        if (age >= latest.recent.size()) return std::nullopt;
        return latest.recent[latest.recent.size() - 1 - age];
    }

    ObjectLimit limit;

private:
    struct Cell {
        Relaxed<std::int64_t> bytes;
        Relaxed<int> root;
        Relaxed<std::uint8_t> op;
    };
    using SiteRing = std::array<SharedSite, remembered_sites>;

    static constexpr int left_out = INT32_MIN; // as a cell's root: it is not in the digest
    static constexpr int digest_rotation = 29;

    static std::uint64_t extended(std::uint64_t digest, std::uint64_t weight) {
        return (std::rotl(digest, digest_rotation) + weight) * golden_ratio;
    }
    static std::uint64_t shortened(std::uint64_t digest, std::uint64_t weight);

    template <class Digest>
    std::uint64_t record(const LoggedArgs &args, const void *return_address,
                         const Digest &update_digest) {
        const WriteLock guard(writing_);
        SiteRing *ring = ring_.load(std::memory_order_acquire);
        if (ring == nullptr) [[unlikely]]
            ring = make_ring_if_due();
        // Even if threads race below MPI_THREAD_MULTIPLE, the last of them leaves it even.
        const std::uint64_t writing = version_.begin_write();
        SharedSite &site = ring != nullptr ? (*ring)[writing / 2 % remembered_sites]
                                           : first_sites_[writing / 2 % remembered];
        site.set({args.call, return_address});
        Cell &cell = cells_[writing / 2 % remembered];
        cell.bytes = args.bytes;
        cell.root = args.root;
        cell.op = args.op;
        update_digest();
        version_.end_write(writing);
        return writing / 2 + 1;
    }
    SiteRing *make_ring_if_due();
    // From 0.
    [[nodiscard]] Site site_of(std::uint64_t number) const;

    SeqLock<> version_; // its count is twice the number of collectives
    Relaxed<std::uint64_t> digest_;
    // Most objects have only a few collectives, and never need the ring.
    std::atomic<SiteRing *> ring_{nullptr};
    SpinLock writing_;
    std::array<Cell, remembered> cells_;
    std::array<SharedSite, remembered> first_sites_;
};

} // namespace exeunt::watch
