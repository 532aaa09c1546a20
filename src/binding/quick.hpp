// The common case of the hottest calls: from the program's own code, with arguments that have been
// seen before. These call nothing before the engine, so its arguments stay in their registers.
// Any other case leaves, before any effect, by `in_full`.
#pragma once

#include "binding/collectives.hpp"
#include "binding/making.hpp"
#include "binding/messages.hpp"

namespace exeunt::binding {

template <Form form, SendMode mode, class Function, class Full>
int quick_send(const Opening &opening, const Function &forward, const Full &in_full,
               const RouteKey &key, std::int64_t count, MPI_Request *request) {
    const auto along = [&](const Route &to) {
        const DirectEntry entry(opening, form == Form::blocking);
        return send_counted<form, mode>(opening.slot, forward, {to.comm, to.peer, key.tag},
                                        watch::Ledger::count_sent_on_own(*to.line),
                                        wrapping_product(count, to.type_size), request);
    };
    return routes.follow(key, along, in_full);
}

template <class Function, class Full>
int quick_receive(const Opening &opening, const Function &forward, const Full &in_full,
                  const RouteKey &key) {
    const auto along = [&](const Route &from) {
        const DirectEntry entry(opening, true);
        return receive_exact(opening.slot, forward, {from.comm, from.peer, key.tag}, *from.line,
                             watch::Waiting::step);
    };
    return routes.follow(key, along, in_full);
}

template <class Function, class Full>
int quick_post_receive(const Opening &opening, const Function &forward, const Full &in_full,
                       const RouteKey &key, MPI_Request *request) {
    const auto along = [&](const Route &from) {
        const DirectEntry entry(opening, false);
        return post_exact<Form::nonblocking>(opening.slot, forward, {from.comm, from.peer, key.tag},
                                             *from.line, request);
    };
    return routes.follow(key, along, in_full);
}

template <class Function, class Full>
int quick_collective(const Opening &opening, const Function &forward, const Full &in_full,
                     PlanKey key) {
    const auto as_planned = [&](const Plan &plan) {
        const DirectEntry entry(opening, true);
        Team &team = *plan.team;
        watch::Step &step = opening.slot.step;
        step.set(plan.traits, team.id, plan.awaited_root);
        step.ordinal = team.trace.enter(*plan.ring, plan.signature, plan.weight,
                                        opening.caller.return_address());
        return or_distrust(team, [&] { return block(opening.slot, forward); });
    };
    key.call = &opening.info;
    return plans.follow(key, as_planned, in_full);
}

template <class Function, class Full>
int quick_make_datatype(const Opening &opening, const Function &forward, const Full &in_full,
                        MPI_Datatype part, const MPI_Datatype *type) {
    const Object *record = find_live<Kind::datatype>(part);
    if (record == nullptr) [[unlikely]]
        return in_full();
    const DirectEntry entry(opening, false);
    return make_datatype(opening.slot, forward, record->listed_blocks, type);
}

template <class Function, class Full>
int quick_commit(const Opening &opening, const Function &forward, const Full &in_full,
                 const MPI_Datatype *type) {
    if (type == nullptr || find_live<Kind::datatype>(*type) == nullptr) [[unlikely]]
        return in_full();
    const DirectEntry entry(opening, false);
    return forward();
}

} // namespace exeunt::binding
