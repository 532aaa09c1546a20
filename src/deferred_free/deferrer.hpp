// The leading agent's part: it finds an MPI_Win_free at the root of a deadlock, and runs the vote.
#pragma once

#include "deferred_free/protocol.hpp"
#include "watch/agent/resolver.hpp"

#include <map>

namespace exeunt::deferred_free {

class Deferrer {
public:
    // It warns once for each call site.
    watch::agent::Relief relieve(watch::agent::Job &job, const watch::Snapshot &snapshot,
                                 const watch::Findings &findings, watch::agent::Time waited);

private:
    std::map<watch::SiteKey, std::string> places_;
    std::vector<watch::SiteKey> warned_;
};

} // namespace exeunt::deferred_free
