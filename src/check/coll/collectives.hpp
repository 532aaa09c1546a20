// Collectives: the members compare their arguments, and none returns before all have entered.
#pragma once

#include "check/coll/parts.hpp"

namespace exeunt::check {

enum class Flow : std::uint8_t {
    none,      // a barrier
    broadcast, // one buffer is both sides
    from_root,
    to_root,
    among_all,
    scan,
    exclusive_scan,
    neighbors,
};

struct Collective {
    Flow flow = Flow::none;
    Parts send = {};
    Parts receive = {};
    int root = 0;
    std::optional<MPI_Op> op = {};
};

int collective(const Call &call, Form form, MPI_Comm comm, const MPI_Request *request,
               Collective arguments);

// Whether any rank has a suppression that may let a collective return early. All must agree on it.
inline constinit Relaxed<bool> some_may_return_early{false};

} // namespace exeunt::check
