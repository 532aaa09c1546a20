#include "objects/epochs.hpp"

#include <algorithm>
#include <mutex>

namespace exeunt::objects {
namespace {

template <class Key, class Value>
std::optional<Value> lookup(const std::map<Key, Value> &map, Key key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

void Epochs::count_open() {
    open_ = static_cast<int>(locks_.size() + pscw_epochs_.count(Role::access));
}

bool Epochs::begin_lock(const Lock &lock) {
    const std::lock_guard guard(lock_);
    const bool added = locks_.emplace(lock.target, lock).second;
    count_open();
    return added;
}

void Epochs::set_held(int target, bool held) {
    const std::lock_guard guard(lock_);
    if (const auto found = locks_.find(target); found != locks_.end()) found->second.held = held;
}

void Epochs::end_lock(int target) {
    const std::lock_guard guard(lock_);
    locks_.erase(target);
    count_open();
}

std::optional<Epochs::Lock> Epochs::lock_on(int target) const {
    const std::lock_guard guard(lock_);
    return lookup(locks_, target);
}

std::vector<Epochs::Lock> Epochs::locks() const {
    const std::lock_guard guard(lock_);
    std::vector<Lock> all;
    for (const auto &[target, lock] : locks_) all.push_back(lock);
    return all;
}

bool Epochs::begin_pscw(Role role, PscwEpoch pscw_epoch) {
    const std::lock_guard guard(lock_);
    const bool added = pscw_epochs_.emplace(role, std::move(pscw_epoch)).second;
    count_open();
    return added;
}

void Epochs::end_pscw(Role role) {
    const std::lock_guard guard(lock_);
    pscw_epochs_.erase(role);
    count_open();
}

std::optional<Epochs::PscwEpoch> Epochs::pscw_epoch(Role role) const {
    const std::lock_guard guard(lock_);
    return lookup(pscw_epochs_, role);
}

void Epochs::begin_fence() {
    const std::lock_guard guard(lock_);
    in_fence_ = true;
}

void Epochs::end_fence(bool succeeded, bool opens) {
    const std::lock_guard guard(lock_);
    in_fence_ = false;
    if (!succeeded) return;
    after_fence_ = opens;
    unfenced_ = false;
}

std::optional<Site> Epochs::any_open() const {
    const std::lock_guard guard(lock_);
    if (!locks_.empty()) return locks_.begin()->second.site;
    if (!pscw_epochs_.empty()) return pscw_epochs_.begin()->second.site;
    return std::nullopt;
}

bool Epochs::reach(int world_rank, const std::vector<int> &members) const {
    const std::lock_guard guard(lock_);
    const auto is_target = [&](const auto &lock) {
        return lock.first == all_targets || members.at(lock.first) == world_rank;
    };
    const auto is_partner = [&](const auto &pscw_epoch) {
        return std::ranges::count(pscw_epoch.second.world_ranks, world_rank) > 0;
    };
    return in_fence_ || unfenced_ || std::ranges::any_of(locks_, is_target) ||
           std::ranges::any_of(pscw_epochs_, is_partner);
}

} // namespace exeunt::objects
