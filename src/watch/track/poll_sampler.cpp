#include "watch/track/poll_sampler.hpp"

#include <unwind.h>

#include <algorithm>
#include <ctime>

namespace exeunt::watch {
namespace {

constexpr std::int64_t microsecond = 1000;
constexpr std::int64_t millisecond = 1000 * microsecond;

// A sample ends after the most polls, or when the long time has passed between its polls. Where an
// engine gives up the core in each poll, that time may also pass inside the least polls.
constexpr int most_polls = 512;
constexpr int least_polls = 64;
constexpr std::int64_t long_sample = 20 * millisecond;

// The CPU time between two polls of a loop that does nothing else, even in an interpreter. It is
// more if the thread left its core, since a nap costs a system call and cold caches.
constexpr std::int64_t bare_loop = 10 * microsecond;
constexpr std::int64_t bare_loop_with_nap = 300 * microsecond;
constexpr std::int64_t shortest_nap = 20 * microsecond;

// Work must reach this, and these shares of the sample's CPU time and of its time outside MPI.
constexpr std::int64_t least_work = 100 * microsecond;
constexpr int share_of_cpu = 4;
constexpr int share_of_wall = 50;
// An interrupt can look like work, so less than this counts only in two samples in a row.
constexpr std::int64_t sure_work = 50 * millisecond;

// A thread has left its loop once it has not polled for this long plus a few of its longest gaps.
constexpr std::int64_t least_patience = 1000 * millisecond;
constexpr int gaps_of_patience = 3;

constexpr std::size_t most_sites = 8;
constexpr std::size_t most_frames = 48;
constexpr std::uint64_t samples_to_forget_site = 8;
// A loop that frees its requests and begins others could fill any amount of memory.
constexpr std::size_t most_noted = std::size_t{1} << 20;

// The stack moves on as soon as the poll returns, so no other thread can unwind it later.
std::vector<std::uint64_t> own_stack_from(const void *stack_pointer) {
    struct Walk {
        std::uintptr_t from;
        std::vector<std::uint64_t> frames;
    } walk = {reinterpret_cast<std::uintptr_t>(stack_pointer), {}};
    walk.frames.reserve(most_frames);
    _Unwind_Backtrace(
        [](_Unwind_Context *frame, void *state) {
            auto &[from, frames] = *static_cast<Walk *>(state);
            if (_Unwind_GetCFA(frame) >= from && _Unwind_GetIP(frame) != 0)
                frames.push_back(_Unwind_GetIP(frame) - 1);
            return frames.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &walk);
    return std::move(walk.frames);
}

} // namespace

ThreadTime ThreadTime::now() {
    timespec cpu{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return {PollState::now(), cpu.tv_sec * 1000 * millisecond + cpu.tv_nsec};
}

void PollSampler::enter(PollState &shared, std::uint64_t count, ThreadTime now) {
    if (shared.position(count) != position_) {
        forget();
        last_poll_ = {};
        // Progress ends a sample that is under way, in `leave`.
        if (sample_.polls == 0) position_ = shared.position(count);
    }
    if (sample_.polls++ > 0) {
        sample_.between += now.wall - last_poll_.wall;
        return add_gap(now.wall - last_poll_.wall, now.cpu - last_poll_.cpu);
    }
    sample_.first_poll = now.wall;
    sample_.cpu_at_start = now.cpu;
    if (last_poll_.wall == 0) return;
    // There was no poll since the agent asked. Of the CPU time since the last sample, what cannot
    // have been used before the request was used after it, outside MPI.
    const std::int64_t asked = std::clamp(shared.asked.get(), last_poll_.wall, now.wall);
    sample_.before = now.wall - asked;
    add_gap(sample_.before, now.cpu - last_poll_.cpu - (asked - last_poll_.wall));
}

void PollSampler::add_gap(std::int64_t wall, std::int64_t cpu) {
    longest_gap_ = std::max(longest_gap_, wall);
    if (cpu > (wall - cpu > shortest_nap ? bare_loop_with_nap : bare_loop)) sample_.work += cpu;
}

void PollSampler::leave(PollState &shared, std::uint64_t count, ThreadTime now) {
    last_poll_ = now;
    const bool moved = shared.position(count) != position_;
    const bool is_over =
        sample_.polls >= most_polls || sample_.between >= long_sample ||
        sample_.work >= sure_work ||
        (sample_.polls >= least_polls && now.wall - sample_.first_poll >= long_sample);
    if (!moved && !is_over) {
        shared.asked = now.wall;
        return;
    }
    if (!moved) judge(shared, count, now);
    sample_ = {};
    shared.asked = 0;
}

void PollSampler::judge(PollState &shared, std::uint64_t count, ThreadTime now) {
    const std::int64_t work = sample_.work;
    const bool saw_work = work >= least_work &&
                          work * share_of_cpu >= now.cpu - sample_.cpu_at_start &&
                          work * share_of_wall >= sample_.before + sample_.between;
    const bool saw_work_before = std::exchange(last_saw_work_, saw_work);
    if (saw_work && (saw_work_before || idle_samples_ == 0 || work >= sure_work)) {
        shared.note_progress();
        position_ = shared.position(count);
        return forget();
    }
    idle_samples_++;
    const std::lock_guard guard(lock_);
    std::erase_if(sites_, [&](const PolledSite &known) {
        return samples_ - known.last_sample >= samples_to_forget_site ||
               known.requests.size() + known.messages.size() > most_noted;
    });
    samples_++;
    shared.patience = least_patience + gaps_of_patience * longest_gap_;
    shared.idle_at = sites_.empty() ? 0 : position_;
}

void PollSampler::forget() {
    idle_samples_ = 0;
    longest_gap_ = 0;
    const std::lock_guard guard(lock_);
    sites_.clear();
}

bool PollSampler::knows(Site site) const {
    return std::ranges::any_of(sites_,
                               [&](const PolledSite &known) { return is_same(known.site, site); });
}

void PollSampler::add_site(Site site, const void *stack_pointer) {
    if (sites_.size() == most_sites) return;
    PolledSite added = {site, own_stack_from(stack_pointer)};
    const std::lock_guard guard(lock_);
    sites_.push_back(std::move(added));
}

std::vector<PolledSite> PollSampler::sites() const {
    const std::lock_guard guard(lock_);
    return sites_;
}

} // namespace exeunt::watch
