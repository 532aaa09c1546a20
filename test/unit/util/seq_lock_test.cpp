#include "util/relaxed.hpp"
#include "util/seq_lock.hpp"

#include "unit.hpp"

#include <thread>

using namespace exeunt;

namespace {

template <class Lock>
void check_that_only_a_stable_state_validates() {
    Lock lock;
    const auto writing = lock.begin_write();
    ck_assert(lock.begin_write() == writing);
    const auto during = lock.begin_read();
    ck_assert(!lock.validate(during));
    lock.end_write(writing);
    ck_assert(!lock.validate(during));

    const auto before = lock.begin_read();
    ck_assert(lock.validate(before));
    lock.begin_write();
    ck_assert(!lock.validate(before));
    lock.end_write(lock.count());
    ck_assert(!lock.validate(before));
}

} // namespace

UNIT_TEST(seq_lock, validates_only_a_stable_state) {
    check_that_only_a_stable_state_validates<SeqLock<std::uint32_t>>();
    check_that_only_a_stable_state_validates<SeqLock<std::uint64_t, 1>>();
}

UNIT_TEST(seq_lock, readers_see_whole_writes_and_writers_exclude_each_other) {
    constexpr int writes = 20000;
    SeqLock<> lock;
    Relaxed<int> first;
    Relaxed<int> second;
    const auto write = [&] {
        for (int i = 0; i < writes; i++) {
            const auto writing = lock.begin_exclusive_write();
            first = first + 1;
            second = second + 1;
            lock.end_write(writing);
        }
    };
    std::thread one(write);
    std::thread other(write);
    int torn = 0;
    for (int seen = 0; seen < 2 * writes; std::this_thread::yield()) {
        const auto begun = lock.begin_read();
        seen = first;
        if (seen != second && lock.validate(begun)) torn++;
    }
    one.join();
    other.join();
    ck_assert_int_eq(torn, 0);
    ck_assert_int_eq(second, 2 * writes);
}
