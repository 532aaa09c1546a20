#include "deferred_free/window.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

namespace exeunt::deferred_free {
namespace {

// The watch settles a vote in milliseconds. If it has died meanwhile, the other rank may have been
// told to leave, so the safe answer is that it did.
constexpr std::chrono::seconds longest_vote{30};
constexpr std::chrono::microseconds vote_poll{100};

} // namespace

bool Window::join_barrier() {
    const std::lock_guard guard(lock_);
    if (joined_) return false;
    joined_ = true;
    barrier_.voted_here = voted_ ? 1 : 0;
    return true;
}

Vote Window::prepare(const std::vector<int> &world_ranks) {
    const std::lock_guard guard(lock_);
    if (std::ranges::any_of(world_ranks,
                            [this](int rank) { return epochs_.reach(rank, members_); }))
        return Vote::refused;
    if (joined_) return Vote::joined;
    voted_ = true;
    leaving_ = world_ranks;
    return Vote::agreed;
}

void Window::settle(bool commit, const std::string &freed) {
    const std::lock_guard guard(lock_);
    if (commit)
        for (const int rank : leaving_) left_.emplace(rank, freed);
    leaving_.clear();
}

std::optional<FreedMember> Window::freed_target(int target) {
    {
        const std::lock_guard guard(lock_);
        if (!voted_) return std::nullopt;
    }
    return freed_among(target == objects::Epochs::all_targets ? members_
                                                              : std::vector{members_.at(target)});
}

std::optional<FreedMember> Window::freed_among(const std::vector<int> &world_ranks) {
    const auto deadline = std::chrono::steady_clock::now() + longest_vote;
    while (std::chrono::steady_clock::now() < deadline) {
        std::unique_lock guard(lock_);
        if (leaving_.empty()) break;
        guard.unlock();
        std::this_thread::sleep_for(vote_poll);
    }
    const std::lock_guard guard(lock_);
    for (const int rank : world_ranks) {
        if (const auto left = left_.find(rank); left != left_.end())
            return FreedMember{rank, left->second};
        if (std::ranges::count(leaving_, rank) > 0) return FreedMember{rank, {}};
    }
    return std::nullopt;
}

} // namespace exeunt::deferred_free
