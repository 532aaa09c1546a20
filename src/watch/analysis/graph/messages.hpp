// Whether a send or a receive has its match. A dependency whose peer can move can be met anyway.
#pragma once

#include "watch/analysis/graph/traffic.hpp"
#include "watch/analysis/objects.hpp"

namespace exeunt::watch::analysis {

enum class Match : std::uint8_t { found, lacking, unclear };

class Messages {
public:
    Messages(const Snapshot &snapshot, const Objects &objects)
        : snapshot_(snapshot), objects_(objects), traffic_(snapshot) {}

    // Is there a message under way for it?
    Match match_receive(int rank, const Dependency &receive);

    // Has the receiver taken it, or posted a receive that could?
    Match match_send(int rank, const Dependency &send);

    std::int64_t backlog(int rank) { return traffic_.backlog(rank); }

private:
    Bounds from_one(int sender, int rank, const Dependency &receive);
    Bounds from_any(int rank, const Dependency &receive);
    std::int64_t posted(int rank, Envelope pattern);

    const Snapshot &snapshot_;
    const Objects &objects_;
    Traffic traffic_;
    Buckets<const PostedReceive *> posted_; // by run, then by envelope
    // A wait often has many receives with one pattern.
    std::tuple<int, Envelope, int> last_receive_{any_rank, {}, 0};
    Bounds last_bounds_;
};

} // namespace exeunt::watch::analysis
