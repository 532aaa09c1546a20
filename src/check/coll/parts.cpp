#include "check/coll/parts.hpp"

namespace exeunt::check {

TypedData Parts::part(int peer) const {
    if (is_uniform()) return TypedData(data);
    if (counts.is_null() || (shape == Shape::typed && types == nullptr)) return {};
    // Programs pass any datatype with a count of zero.
    if (counts[peer] == 0)
        return TypedData({data.buffer, 0, shape == Shape::typed ? MPI_BYTE : data.type});
    return TypedData({data.buffer, counts[peer], shape == Shape::typed ? types[peer] : data.type});
}

Region Parts::region(int peers, const std::function<bool(int)> &is_used) const {
    const bool has_displacements = shape == Shape::listed || shape == Shape::typed;
    if (is_in_place() || (has_displacements && displacements.is_null())) return {};
    if (shape == Shape::one) {
        for (int peer = 0; peer < peers; peer++)
            if (is_used(peer)) return TypedData(data).region();
        return {};
    }
    LayoutBuilder builder;
    std::int64_t next = 0;
    for (int peer = 0; peer < peers; peer++) {
        const TypedData each = part(peer);
        if (!each.is_valid()) return {};
        const std::int64_t extent = each.type().extent;
        if (has_displacements)
            next = displaced(0, displacements[peer], shape == Shape::typed ? 1 : extent);
        if (is_used(peer)) builder.add(*each.type().layout, next, each.count(), extent);
        next = displaced(next, each.count(), extent);
    }
    return {std::make_shared<Layout>(builder.finish()),
            reinterpret_cast<std::intptr_t>(data.buffer)};
}

} // namespace exeunt::check
