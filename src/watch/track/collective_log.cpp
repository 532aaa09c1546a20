#include "watch/track/collective_log.hpp"

#include <algorithm>

namespace exeunt::watch {

CollectiveLog::SiteRing *CollectiveLog::make_ring_if_due() {
    if (version_.count() / 2 < remembered) return nullptr;
    auto made = std::make_unique<SiteRing>();
    std::ranges::copy(first_sites_, made->begin());
    SiteRing *known = nullptr;
    return ring_.compare_exchange_strong(known, made.get()) ? made.release() : known;
}

Site CollectiveLog::site_of(std::uint64_t number) const {
    const SiteRing *ring = ring_.load(std::memory_order_acquire);
    return (ring != nullptr ? (*ring)[number % remembered_sites]
                            : first_sites_[number % remembered])
        .get();
}

std::uint64_t CollectiveLog::shortened(std::uint64_t digest, std::uint64_t weight) {
    constexpr std::uint64_t inverse = 0xf1de83e19937733d;
    static_assert(golden_ratio * inverse == 1);
    return std::rotr(digest * inverse - weight, digest_rotation);
}

CollectiveLog::View CollectiveLog::view() const {
    View view;
    view.recent.reserve(remembered);
    // The reader holds the registry's lock, so it must not wait long for a writer.
    constexpr int most_tries = 1000;
    for (int tries = 0; tries < most_tries; tries++, sched_yield()) {
        const std::uint64_t version = version_.begin_read();
        view.entered = version / 2;
        view.digest = digest_;
        view.recent.clear();
        const std::uint64_t kept = std::min<std::uint64_t>(view.entered, remembered);
        for (std::uint64_t number = view.entered - kept; number < view.entered; number++) {
            const Cell &cell = cells_[number % remembered];
            const Site site = site_of(number);
            view.recent.push_back(
                {{site.call, cell.root, cell.op, cell.bytes}, site.return_address});
        }

        const auto is_unwritten = [](const Entry &entry) { return entry.args.call == nullptr; };
        if (!version_.validate(version) || std::ranges::any_of(view.recent, is_unwritten)) continue;
        view.prior_digest = view.digest;
        if (kept > 0 && view.recent.back().args.root != left_out)
            view.prior_digest = shortened(view.digest, view.recent.back().args.weight());
        for (Entry &entry : view.recent)
            if (entry.args.root == left_out) entry.args.root = LoggedArgs().root;
        return view;
    }
    return {.recent = {}, .torn = true};
}

std::vector<Site> CollectiveLog::sites(std::uint64_t entered) const {
    std::vector<Site> sites;
    const std::uint64_t kept = std::min<std::uint64_t>(entered, remembered_sites);
    for (std::uint64_t number = entered - kept; number < entered; number++)
        sites.push_back(site_of(number));
    if (std::ranges::count(sites, nullptr, &Site::call) > 0 || view().entered != entered)
        sites.clear();
    return sites;
}

} // namespace exeunt::watch
