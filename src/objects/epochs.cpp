#include "objects/epochs.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

namespace exeunt::objects {
namespace {

// The watch settles a departure in milliseconds. If it has died meanwhile, the other rank may
// have been told to leave, so the safe answer is that it did.
constexpr std::chrono::seconds longest_departure{30};
constexpr std::chrono::microseconds departure_poll{100};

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

void Epochs::enable_departures(Handle gate_comm, std::vector<int> world_ranks) {
    const std::lock_guard guard(lock_);
    gate_.comm = gate_comm;
    members_ = std::move(world_ranks);
}

bool Epochs::join_gate() {
    const std::lock_guard guard(lock_);
    if (joined_) return false;
    joined_ = true;
    gate_.parks_here = asked_ ? 1 : 0;
    return true;
}

bool Epochs::reaches(int world_rank) const {
    const auto is_target = [&](const auto &lock) {
        return lock.first == all_targets || members_.at(lock.first) == world_rank;
    };
    const auto is_partner = [&](const auto &pscw_epoch) {
        return std::ranges::count(pscw_epoch.second.world_ranks, world_rank) > 0;
    };
    return in_fence_ || unfenced_ || std::ranges::any_of(locks_, is_target) ||
           std::ranges::any_of(pscw_epochs_, is_partner);
}

Vote Epochs::prepare_departure(const std::vector<int> &world_ranks) {
    const std::lock_guard guard(lock_);
    if (!allows_departures() ||
        std::ranges::any_of(world_ranks, [this](int rank) { return reaches(rank); }))
        return Vote::refused;
    if (joined_) return Vote::joined;
    asked_ = true;
    departing_ = world_ranks;
    return Vote::agreed;
}

void Epochs::settle_departure(bool commit, const std::string &freed) {
    const std::lock_guard guard(lock_);
    if (commit)
        for (const int rank : departing_) departed_.emplace(rank, freed);
    departing_.clear();
}

std::optional<Epochs::Departed> Epochs::departed(int target) {
    {
        const std::lock_guard guard(lock_);
        if (!asked_) return std::nullopt;
    }
    return departed_among(target == all_targets ? members_ : std::vector{members_.at(target)});
}

std::optional<Epochs::Departed> Epochs::departed_among(const std::vector<int> &world_ranks) {
    const auto deadline = std::chrono::steady_clock::now() + longest_departure;
    while (std::chrono::steady_clock::now() < deadline) {
        std::unique_lock guard(lock_);
        if (departing_.empty()) break;
        guard.unlock();
        std::this_thread::sleep_for(departure_poll);
    }
    const std::lock_guard guard(lock_);
    for (const int rank : world_ranks) {
        if (const auto freed = lookup(departed_, rank)) return Departed{rank, *freed};
        if (std::ranges::count(departing_, rank) > 0) return Departed{rank, {}};
    }
    return std::nullopt;
}

} // namespace exeunt::objects
