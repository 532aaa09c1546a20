// The living objects, counted by kind and call site.
#pragma once

#include "objects/object.hpp"
#include "symbolize/place.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

namespace exeunt::objects {

// Living objects of one kind from one call site.
struct LeakGroup {
    Kind kind = Kind::comm;
    Site made;
    std::uint64_t count = 0;
};

using InstanceFilter = std::function<bool(InstanceId)>;

// The largest first. Predefined and released objects are left out.
std::vector<LeakGroup> leak_groups(std::initializer_list<Kind> kinds);

// Also the requests that take none of the engine's room.
std::vector<LeakGroup> all_leak_groups(const InstanceFilter &wanted = {});

class LeakCount {
public:
    void add(Kind kind, Site made, std::uint64_t count = 1) {
        LeakGroup &group = by_site_[{symbolize::identity_of(made.return_address), made.call, kind}];
        group = {kind, made, group.count + count};
    }

    [[nodiscard]] std::vector<LeakGroup> largest_first() const {
        std::vector<LeakGroup> all;
        for (const auto &[site, group] : by_site_) all.push_back(group);
        std::ranges::stable_sort(all, std::greater(), &LeakGroup::count);
        return all;
    }

private:
    std::map<std::tuple<std::uint64_t, const CallInfo *, Kind>, LeakGroup> by_site_;
};

} // namespace exeunt::objects
