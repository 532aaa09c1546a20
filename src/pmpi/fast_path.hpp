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
                                        watch::Ledger::count_sent_on_own(*to.line),
                                        wrapping_product(count, to.type_size), request);
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_receive(const Opening &opening, const Function &forward, const Full &full_path,
                 const P2pKey &key) {
    const auto on_hit = [&](const CachedP2p &from) {
        const DirectEntry entry(opening, true);
        return receive_exact(opening.slot, forward, {from.comm, from.peer, key.tag}, *from.line,
                             watch::Waiting::single);
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_post_receive(const Opening &opening, const Function &forward, const Full &full_path,
                      const P2pKey &key, MPI_Request *request) {
    const auto on_hit = [&](const CachedP2p &from) {
        const DirectEntry entry(opening, false);
        return post_exact<Form::nonblocking>(opening.slot, forward, {from.comm, from.peer, key.tag},
                                             *from.line, request);
    };
    return p2p_cache.follow(key, on_hit, full_path);
}

template <class Function, class Full>
int fast_collective(const Opening &opening, const Function &forward, const Full &full_path,
                    CollectiveKey key) {
    const auto on_hit = [&](const CachedCollective &cached) {
        const DirectEntry entry(opening, true);
        CommState &comm_state = *cached.comm_state;
        watch::WaitRecord &wait = opening.slot.wait;
        wait.set(cached.traits, comm_state.id, cached.awaited_root);
        wait.ordinal = comm_state.log.enter(*cached.ring, cached.args, cached.weight,
                                            opening.caller.return_address());
        return or_distrust(comm_state, [&] { return block(opening.slot, forward); });
    };
    key.call = &opening.info;
    return collective_cache.follow(key, on_hit, full_path);
}

} // namespace exeunt::pmpi
