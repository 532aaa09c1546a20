// Members that made a different call as one collective, and may since have left it. A small
// broadcast returns at once on its root, so the root is then blocked somewhere else while the
// others still wait in a barrier with the same number.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/analysis/objects.hpp"

#include <map>
#include <optional>

namespace exeunt::watch::analysis {

class OtherCalls {
public:
    struct Found {
        // All members that made another call in its place, and have not made this one since.
        std::optional<Node> absent;
        // All members that are too far ahead to remember what they called.
        std::optional<Node> far_ahead;
        std::int64_t most_bytes = 0; // that any member passed
    };

    OtherCalls(const Objects &objects, Graph &graph) : objects_(objects), graph_(graph) {}

    // For a collective that every member has entered, as seen by the member that has `own`.
    Found find(const Object &object, const ObjectState &own, std::uint64_t ordinal);

private:
    struct Known {
        std::uint64_t ordinal;
        Form form;
        Found found;
    };

    Found search(const Object &object, const ObjectState &own, std::uint64_t ordinal);

    const Objects &objects_;
    Graph &graph_;
    std::map<ObjectId, std::vector<Known>> known_;
};

} // namespace exeunt::watch::analysis
