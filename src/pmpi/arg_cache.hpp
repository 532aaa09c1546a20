// Direct-mapped caches from a call's arguments to what the registry and the ledger gave for them.
#pragma once

#include "pmpi/handles.hpp"
#include "watch/track/collective_rules.hpp"
#include "watch/track/ledger.hpp"

namespace exeunt::pmpi {

// A new key evicts the one in its place. There is no lock, so callers cache nothing while several
// threads may be in MPI.
template <class Key, class Value, unsigned place_bits>
class ArgCache {
public:
    // A value is handed to `use` rather than returned, so a hit has no null to test for.
    template <class Use, class Miss>
    int follow(const Key &key, const Use &use, const Miss &miss) const {
        const Place &place = places_[index_of(key)];
        if (place.key == key && place.generation == generation()) [[likely]]
            return use(place.value);
        return miss();
    }

    // The entry is valid until one of `records` is freed or released. The fast path takes a return
    // address for the user's place, so nothing is kept for a call from Fortran or from a script.
    template <class... Records>
    void keep(const Key &key, const Value &value, Records &...records) {
        if (symbolize::places.entry_at(watch::this_slot->frame.return_address) != nullptr) return;
        ((records.in_arg_cache = true), ...);
        places_[index_of(key)] = {key, generation(), value};
    }

private:
    struct alignas(64) Place {
        Key key{};
        std::uint64_t generation = 0;
        Value value{};
    };

    static std::uint64_t generation() {
        return objects::arg_cache_generation.load(std::memory_order_relaxed);
    }
    static std::uint32_t index_of(const Key &key) {
        return static_cast<std::uint32_t>(key.sum() * golden_ratio_32) >> (32 - place_bits);
    }

    std::array<Place, std::size_t{1} << place_bits> places_{};
};

// Of a send, or a receive without wildcards.
struct P2pKey {
    MPI_Comm comm;
    MPI_Datatype type;
    int rank;
    int tag;

    bool operator==(const P2pKey &) const = default;
    [[nodiscard]] std::uint32_t sum() const {
        return to_handle(comm) + 2 * to_handle(type) + (static_cast<unsigned>(rank) << 10) + tag;
    }
};

struct CachedP2p {
    watch::Ledger::Line *line = nullptr; // the key's own
    watch::ObjectId comm = watch::no_object;
    std::int64_t type_size = 0;
    int peer = 0;
};

// All the arguments that a blocking collective's pattern depends on.
struct CollectiveKey {
    MPI_Comm comm;
    std::int64_t count = 0;
    MPI_Datatype type = {};
    MPI_Op op = {};
    int root = 0;
    const CallInfo *call = nullptr;

    bool operator==(const CollectiveKey &) const = default;
    [[nodiscard]] std::uint32_t sum() const {
        return to_handle(comm) + 2 * to_handle(type) + 8 * to_handle(op) + (count << 10) + root +
               call->hash;
    }
};

inline constinit ArgCache<P2pKey, CachedP2p, 8> p2p_cache;
inline constinit ArgCache<CollectiveKey, watch::PreparedCollective, 6> collective_cache;

} // namespace exeunt::pmpi
