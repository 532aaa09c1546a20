// What a collective sends to each member and expects from each, for the report of a truncation.
#pragma once

#include "pmpi/coll/collectives.hpp"

namespace exeunt::pmpi {

// Below are the two kinds of side that ShareLog::note takes. A side has no length where this rank's
// arguments for it mean nothing, or an array is null, which the engine has yet to refuse.

struct SameForAll {
    std::int64_t count = 0;
    Object *type = nullptr;

    [[nodiscard]] std::size_t length() const { return type != nullptr ? 1 : 0; }
    [[nodiscard]] std::int64_t bytes(std::size_t /*member*/) const {
        return pmpi::bytes(count, type);
    }
};

// `Types` is a datatype's record, or an array of handles.
template <class Count, class Types>
struct ByMember {
    const Object *comm;
    const Count *counts;
    Types *types;

    [[nodiscard]] std::size_t length() const {
        return counts != nullptr && types != nullptr ? comm->comm_state->size : 0;
    }
    [[nodiscard]] std::int64_t bytes(std::size_t member) const {
        if constexpr (std::is_same_v<Types, Object>)
            return pmpi::bytes(counts[member], types);
        else
            return pmpi::bytes(counts[member], find_live<Kind::datatype>(types[member]));
    }
};
template <class Count, class Types>
ByMember(const Object *, const Count *, Types *) -> ByMember<Count, Types>;

// The count that is listed for this rank.
template <class Count>
SameForAll own_share(const Object *comm, const Count *counts, Object *type) {
    if (counts == nullptr || watched(comm) == nullptr || !is_intra(comm)) return {};
    return {counts[comm->comm_state->rank], type};
}

// Whether the collective's log has that size anyway.
inline bool is_logged(const SameForAll &side, const Pattern &pattern) {
    return side.length() == 0 || side.bytes(0) == pattern.bytes;
}
inline bool is_logged(const auto &side, const Pattern & /*pattern*/) {
    return side.length() == 0;
}

template <Form form, class Function, class Sent, class Expected>
int collective(Slot &slot, const Function &forward, Object *comm, const Pattern &pattern,
               const Sent &sent, const Expected &expected, MPI_Request *request) {
    if (const CommState *members = watched(comm);
        members != nullptr && is_intra(comm) &&
        !(is_logged(sent, pattern) && is_logged(expected, pattern)))
        slot.shares.note(members->id, members->log.next_number(), sent, expected);
    return collective<form>(slot, forward, comm, pattern, request);
}

} // namespace exeunt::pmpi
