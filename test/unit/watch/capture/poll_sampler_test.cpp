// What the sampler makes of loops whose clocks are given.
#include "unit.hpp"
#include "watch/track/poll_sampler.hpp"

using namespace exeunt;
using namespace exeunt::watch;

namespace {

constexpr std::int64_t us = 1000;
constexpr std::int64_t ms = 1000 * us;
constexpr CallInfo test_call("MPI_Test");

// A thread, and an agent that asks it for a sample every 200 ms.
struct Loop {
    void spend(std::int64_t wall, std::int64_t cpu) {
        if (now.wall + wall >= next_ask) {
            if (shared.asked == 0) shared.asked = next_ask;
            next_ask = now.wall + wall + 200 * ms;
        }
        now = {now.wall + wall, now.cpu + cpu};
    }

    void poll() {
        if (shared.asked == 0) return spend(us, us);
        sampled++;
        sampler.enter(shared, count, now);
        now = {now.wall + us, now.cpu + us};
        if (sampler.takes_notes())
            sampler.note_failure({&test_call, this}, this, [](PolledSite &, bool) {});
        sampler.leave(shared, count, now);
    }

    // Whether it counted as polling at any time in these two seconds.
    bool run(std::int64_t wall, std::int64_t cpu, int polls = 1) {
        bool ever = false;
        for (const std::int64_t end = now.wall + 2000 * ms; now.wall < end; ever |= is_idle()) {
            spend(wall, cpu);
            for (int nth = 0; nth < polls; nth++) poll();
        }
        return ever;
    }

    [[nodiscard]] bool is_idle() const { return shared.idle_at == shared.position(count); }

    PollState shared;
    PollSampler sampler;
    ThreadTime now = {ms, ms};
    std::int64_t next_ask = 200 * ms;
    std::uint64_t count = 2;
    int sampled = 0;
};

} // namespace

UNIT_TEST(poll_sampler, sees_a_bare_loop_as_polling_and_samples_little_of_it) {
    Loop loop;
    ck_assert(loop.run(2 * us, 2 * us) && loop.is_idle());
    ck_assert_uint_eq(loop.sampler.sites().size(), 1);
    ck_assert_int_lt(loop.sampled, 6000);
    ck_assert(Loop().run(10 * ms, 100 * us));
    ck_assert(Loop().run(300 * ms, 2 * ms));
}

UNIT_TEST(poll_sampler, sees_work_between_polls) {
    ck_assert(!Loop().run(20 * us, 20 * us));
    ck_assert(!Loop().run(300 * ms, 300 * ms));
    ck_assert(!Loop().run(10 * ms, ms)); // on an overloaded core
    ck_assert(!Loop().run(10 * ms, 10 * ms, 200));
}

UNIT_TEST(poll_sampler, sees_long_work_that_falls_between_samples) {
    Loop loop;
    loop.run(us, us);
    while (loop.shared.asked != 0) loop.poll();
    loop.spend(1000 * ms, 1000 * ms);
    loop.poll();
    ck_assert(!loop.is_idle());
}

UNIT_TEST(poll_sampler, bears_one_interrupt) {
    Loop loop;
    loop.run(us, us);
    while (loop.shared.asked == 0) loop.poll();
    loop.poll();
    loop.spend(3 * ms, 3 * ms);
    const std::uint64_t progress = loop.shared.progress;
    loop.run(us, us);
    ck_assert(loop.is_idle() && loop.shared.progress == progress);
}

UNIT_TEST(poll_sampler, stops_sampling_at_progress) {
    Loop loop;
    loop.run(us, us);
    while (loop.shared.asked == 0) loop.poll();
    loop.poll();
    loop.count += 2;
    ck_assert(!loop.is_idle());
    loop.poll();
    ck_assert(loop.shared.asked == 0 && loop.sampler.sites().empty());
}

UNIT_TEST(poll_sampler, a_thread_that_has_not_polled_for_long_no_longer_polls) {
    Loop loop;
    loop.run(us, us);
    loop.shared.asked = 0;
    ck_assert(loop.shared.only_polls(loop.count));
    loop.shared.asked = PollState::now() - loop.shared.patience;
    ck_assert(!loop.shared.only_polls(loop.count));
}
