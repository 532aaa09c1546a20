// Counts, by call site, the open requests that have the engine's one shared handle. A wait does not
// say which of them it ends, so they are known by the address of the program's variable. Where that
// fails, every site is given the benefit of the doubt: the counts are never too high in sum.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"

#include <map>
#include <unordered_map>
#include <vector>

namespace exeunt::objects {

// It costs each small send a table entry, so it is on only where leaks are asked for.
inline constinit Relaxed<bool> counts_shared_requests{false};

class SharedRequests {
public:
    [[gnu::cold]] static SharedRequests &of_process();

    [[gnu::cold]] void begin(const void *variable, Site site);
    [[gnu::cold]] void end(const void *variable);
    void clear();

    [[nodiscard]] std::vector<std::pair<Site, std::uint64_t>> open() const;

private:
    using SiteKey = std::pair<const CallInfo *, const void *>;

    mutable SpinLock lock_;
    std::map<SiteKey, std::uint64_t> counts_;              // none is zero
    std::unordered_map<const void *, SiteKey> last_begun_; // in each variable
};

} // namespace exeunt::objects
