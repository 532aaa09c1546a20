#include "watch/capture/polls.hpp"

#include <algorithm>

namespace exeunt::watch {

Polling read_polling(const std::vector<Slot *> &slots, const RankProcess &process) {
    Polling polling;
    for (const Slot *slot : slots) {
        if (slot->thread_id == 0 || !slot->polls().only_polls(slot->read_sequence())) continue;
        std::vector<PolledSite> sites = slot->sampler.sites();
        if (!sites.empty()) polling.threads.push_back(slot);
        std::ranges::move(sites, std::back_inserter(polling.sites));
    }
    std::ranges::sort(polling.sites, {}, [&](const PolledSite &polled) {
        return std::pair(polled.requests.empty(), process.key_of(polled.site.return_address));
    });
    return polling;
}

} // namespace exeunt::watch
