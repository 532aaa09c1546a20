#include "objects/shared_requests.hpp"

#include "util/out_of_memory.hpp"

#include <mutex>

namespace exeunt::objects {

SharedRequests &SharedRequests::of_process() {
    return immortal<SharedRequests>();
}

void SharedRequests::begin(const void *variable, Site site) {
    constexpr std::size_t most_variables = 1 << 16;
    const SiteKey key{site.call, site.return_address};
    if_there_is_memory([&] {
        const std::lock_guard guard(lock_);
        counts_[key]++;
        if (last_begun_.size() == most_variables) last_begun_.clear();
        last_begun_[variable] = key;
    });
}

void SharedRequests::end(const void *variable) {
    const std::lock_guard guard(lock_);
    const auto known = last_begun_.extract(variable);
    const auto own = known ? counts_.find(known.mapped()) : counts_.end();
    const auto take_one = [&](auto site) {
        return --site->second == 0 ? counts_.erase(site) : std::next(site);
    };
    if (own != counts_.end())
        take_one(own);
    else
        for (auto site = counts_.begin(); site != counts_.end();) site = take_one(site);
}

void SharedRequests::clear() {
    const std::lock_guard guard(lock_);
    counts_.clear();
    last_begun_.clear();
}

std::vector<std::pair<Site, std::uint64_t>> SharedRequests::open() const {
    std::vector<std::pair<Site, std::uint64_t>> all;
    const std::lock_guard guard(lock_);
    all.reserve(counts_.size());
    for (const auto &[site, count] : counts_)
        all.emplace_back(Site{site.first, site.second}, count);
    return all;
}

} // namespace exeunt::objects
