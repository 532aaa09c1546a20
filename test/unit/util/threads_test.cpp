#include "util/process/threads.hpp"

#include "unit.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <pthread.h>
#include <unistd.h>

using namespace exeunt;

UNIT_TEST(threads, a_thread_is_listed_and_seen_asleep_whatever_its_name) {
    std::promise<int> started;
    std::promise<void> finish;
    std::thread sleeper([&] {
        pthread_setname_np(pthread_self(), "a) R 1 (b");
        started.set_value(gettid());
        finish.get_future().wait();
    });
    const int tid = started.get_future().get();
    ck_assert_int_eq(std::ranges::count(process_threads(), tid, &ThreadId::tid), 1);
    while (!thread_use(tid).value().asleep) usleep(1000);
    finish.set_value();
    sleeper.join();
}

// Each thread starts the next and ends, so one that was listed is often gone when it is read.
UNIT_TEST(threads, a_list_never_lacks_every_thread_of_a_relay) {
    static std::atomic<int> legs_left = 2000;
    struct Relay {
        static void run() {
            if (--legs_left > 0) std::thread(run).detach();
        }
    };
    std::thread([] {}).join(); // ThreadSanitizer starts its own with the first
    std::vector<ThreadId> before;
    while (before.empty()) before = process_threads();
    std::thread(Relay::run).detach();
    for (std::vector<ThreadId> listed; listed.empty() || !std::ranges::includes(before, listed);)
        listed = process_threads();
    ck_assert_int_eq(legs_left, 0);
}

UNIT_TEST(threads, cpu_time_is_that_of_the_threads_own_clock) {
    const auto own_clock = [] {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return static_cast<std::uint64_t>(now.tv_sec * 1'000'000'000 + now.tv_nsec);
    };
    const std::uint64_t before = own_clock();
    const ThreadUse use = thread_use(gettid()).value();
    ck_assert(!use.asleep && before <= use.cpu_ns && use.cpu_ns <= own_clock());
    ck_assert(!thread_use(getppid()));
}
