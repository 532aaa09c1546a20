// What the node leaders tell each other at the start.
#pragma once

#include "watch/agent/channel/channel.hpp"
#include "watch/agent/channel/liveness.hpp"

namespace exeunt::watch::agent {

// Gives the channel the addresses of this node's parent, grandparent, children and grandchildren,
// talking only to the parent and the children. The root and the deputy get every node's ranks.
// `ranks` are this node's, ascending.
// Returns nothing if a neighbour in the tree runs another release.
std::optional<std::vector<NodeRanks>> introduce(Bootstrap &bootstrap, Channel &channel,
                                                std::span<const int> ranks);

// Between the leaders too. Each rank that is alone on its node connects to the node above it, and
// the root to the deputy. Null if this node has no part in that.
std::unique_ptr<Liveness> connect_sole_ranks(Bootstrap &bootstrap, const Token &token,
                                             const std::string &devices);

} // namespace exeunt::watch::agent
