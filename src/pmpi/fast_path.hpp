// The common case of the hottest calls: from the program's own code, with arguments that have been
// seen before. These call nothing before the engine, so its arguments stay in their registers.
// Any other case leaves, before any effect, by `full_path`.
#pragma once

#include "pmpi/coll/collectives.hpp"
#include "pmpi/pt2pt/messages.hpp"

namespace exeunt::pmpi {

template <Form form, SendMode mode, class Function, class Full>
int fast_send(const Opening &opening, const Function &forward, const Full &full_path,
              const P2pKey &key, std::int64_t count, MPI_Request *request) {
    const auto on_hit = [&](const CachedP2p &to) {
        const DirectEntry entry(opening, form == Form::blocking);
        return send_counted<form, mode>(opening.slot, forward, {to.comm, to.peer, key.tag},
                                        Ledger::count_sent(*to.line),
                                        wrapping_product(count, to.type_size), request);
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_receive(const Opening &opening, const Function &forward, const Full &full_path,
                 const P2pKey &key) {
    const auto on_hit = [&](const CachedP2p &from) {
        const DirectEntry entry(opening, true);
        return block_in_receive(tracker, opening.slot, forward, {from.comm, from.peer, key.tag},
                                [line = from.line] { Ledger::count_received(*line); });
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_post_receive(const Opening &opening, const Function &forward, const Full &full_path,
                      const P2pKey &key, std::int64_t count, MPI_Request *request) {
    const auto on_hit = [&](const CachedP2p &from) {
        const DirectEntry entry(opening, false);
        return begin_receive(tracker, forward, Recorder{opening.slot, request},
                             {from.comm, from.peer, key.tag}, from.line,
                             wrapping_product(count, from.type_size));
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_collective(const Opening &opening, const Function &forward, const Full &full_path,
                    CollectiveKey key) {
    const auto on_hit = [&](const watch::PreparedCollective &cached) {
        const DirectEntry entry(opening, true);
        return watch::block_in_collective(opening.slot, forward, cached);
    };
    key.call = &opening.info;
    return collective_cache.follow(key, on_hit, full_path);
}

} // namespace exeunt::pmpi
