// limit_proof: the one way to say that the watch's view is not to be relied on. Use the narrowest
// scope that is sound. A limit lasts as long as what holds it: the rank, the record of an object,
// or one wait. The calling thread's MPI call is noted as its cause.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"
#include "watch/track/wait_record.hpp"

#include <array>
#include <vector>

namespace exeunt::watch {

// Those on a rank and on its messages, in fixed memory.
class RankLimits {
public:
    struct Entry {
        LimitScope scope = LimitScope::rank;
        LimitReason reason = LimitReason::none;
        Envelope on;
        Site cause;
    };
    struct Scope {
        RankLimits &holder;
        LimitScope kind;
        Envelope on = {};
    };

    Scope whole_rank() { return {*this, LimitScope::rank}; }
    Scope messages(const Envelope &matching = {}) {
        return {*this, LimitScope::messages, matching};
    }
    Scope unlisted_peers() { return {*this, LimitScope::unlisted_peers}; }

    void add(const Entry &entry);

    // From any thread.
    [[nodiscard]] std::vector<Entry> entries() const;

private:
    static constexpr std::size_t most_patterns = 64;

    mutable SpinLock lock_;
    std::size_t count_ = 0;
    std::array<Entry, most_patterns + 3> entries_{}; // and one for the whole of each scope
};

// That on one communicator, window or file.
struct ObjectLimit {
    Relaxed<LimitReason> reason;
    SharedSite cause;

    [[nodiscard]] bool is_set() const { return reason != LimitReason::none; }
    void lift() { reason = LimitReason::none; }
};

[[gnu::cold]] void limit_proof(const RankLimits::Scope &scope, LimitReason reason);
[[gnu::cold]] void limit_proof(ObjectLimit &object, LimitReason reason);

inline void limit_proof(WaitRecord &dependency, LimitReason reason) {
    WaitTraits traits = dependency.traits;
    traits.limit = reason;
    dependency.traits = traits;
}

// For what the capture finds out itself, which lasts for one snapshot.
inline void limit_proof(Dependency &dependency, LimitReason reason) {
    if (!dependency.is_limited()) dependency.limit = reason;
}
inline void limit_proof(RankState &rank, LimitScope scope, LimitReason reason, Envelope on = {}) {
    rank.limits.push_back({scope, reason, on});
}

} // namespace exeunt::watch
