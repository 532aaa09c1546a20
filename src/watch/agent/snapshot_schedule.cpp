#include "watch/agent/snapshot_schedule.hpp"
#include "report/debug_log.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;

// The longest gaps, in watch delays.
constexpr int longest_news_gap = 25;
constexpr int longest_recheck_gap = 50;

// The gap is at least this many times what a look costs, however large the job.
constexpr int cost_factor_moving = 200;
constexpr int cost_factor_stuck = 10;

constexpr Time first_hurry_gap = 500us;
constexpr Time longest_hurry_gap = 50ms;

} // namespace

Time SnapshotSchedule::next_look(const SubtreeState &subtree) const {
    const bool suspicious = confirm_gap_ > Time(0);
    if (!subtree.waiting && !subtree.news && !subtree.exiting && !suspicious) return never;
    if (!last_look_) return Time(0);

    const Time least = cost_ * cost_factor_stuck;
    if (subtree.exiting || (subtree.news && subtree.waiting && !subtree.moving))
        return *last_look_ + least;
    Time gap = std::max(recheck_gap_, cost_ * cost_factor_moving);
    if (subtree.news) gap = std::min(gap, std::max(news_gap_, cost_ * cost_factor_moving));
    if (suspicious) gap = std::min(gap, std::max(confirm_gap_, least));
    return subtree.waiting || suspicious ? *last_look_ + gap : never;
}

void SnapshotSchedule::looked(const SubtreeState &subtree, bool suspicious, Time now, Time cost) {
    const Time longest_news = delay_ * longest_news_gap;
    const Time longest_recheck = delay_ * longest_recheck_gap;
    if (subtree.news) {
        // If no rank has begun to wait for a long time, the gap starts again from the shortest.
        if (!last_news_ || now - *last_news_ > 2 * longest_news) news_gap_ = Time(0);
        news_gap_ = std::clamp(2 * news_gap_, delay_, longest_news);
        last_news_ = now;
        recheck_gap_ = news_gap_;
    }
    recheck_gap_ = std::clamp(2 * recheck_gap_, 2 * delay_, longest_recheck);

    if (!suspicious || (subtree.news && !subtree.moving)) confirm_gap_ = Time(0);
    if (suspicious) confirm_gap_ = std::clamp(confirm_gap_ * 3 / 2, delay_, longest_recheck);
    last_look_ = now;
    cost_ = cost;
    report::debug_log("the next snapshot is due in ", next_look({.waiting = true}) - now,
                      " if ranks still wait: ",
                      suspicious ? "a deadlock needs a second one"
                                 : "gaps grow while nothing is found",
                      ", and this one took ", cost, " of CPU time");
}

void SnapshotSchedule::hurried(bool deferred, Time now, Time cost) {
    if (deferred || now - next_hurry_ > 2 * longest_hurry_gap) hurry_gap_ = Time(0);
    if (!deferred) hurry_gap_ = std::clamp(2 * hurry_gap_, first_hurry_gap, longest_hurry_gap);

    next_hurry_ = now + (deferred ? Time(0) : std::max(hurry_gap_, cost * cost_factor_stuck));
}

} // namespace exeunt::watch::agent
