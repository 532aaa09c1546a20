// All that a rank's calls write for the watch, but for each object's own log of collectives.
// A process has one. The simulator in test/unit has one for each of its ranks.
#pragma once

#include "util/scope.hpp"
#include "watch/track/collective_log.hpp"
#include "watch/track/freed_receives.hpp"
#include "watch/track/ledger.hpp"
#include "watch/track/requests.hpp"
#include "watch/track/slot.hpp"

namespace exeunt::watch {

struct Tracker {
    constexpr explicit Tracker(Ledger::Storage storage) : ledger(storage, limits) {}

    RankLimits limits;
    Ledger ledger;
    Requests requests{limits};
    Requests matched_messages{limits}; // until they are received; only `begun` is used
    FreedReceives freed_receives;
    SlotPool slots;
    CollectiveLog finalize_log; // of finalize's own barrier
};

namespace of_process {

alignas(128) inline constinit std::array<Ledger::Line, 4096> lines{};
inline constinit std::array<std::atomic<Ledger::SharedLine *>, 4096> shared_lines{};
inline constinit Undestroyed<Tracker> tracker{Ledger::Storage{lines, shared_lines}};

} // namespace of_process

inline constexpr Tracker &tracker = of_process::tracker.value;

// Calls the engine, and then `limit` if that fails or its error handler throws.
template <class Function, class Limit>
[[gnu::always_inline]] inline int on_failure(const Function &forward, const Limit &limit) {
    ScopeExit failed(limit);
    const int error = forward();
    if (error == 0) [[likely]]
        failed.dismiss();
    return error;
}

} // namespace exeunt::watch
