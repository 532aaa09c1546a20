#include "deferred_free/window.hpp"

#include "objects/support.hpp"

namespace exeunt::unit {
namespace {

using namespace deferred_free;
using objects::Epochs;

struct Member : Epochs, Window {
    Member() : Window(*this, {10, 11, 12}) {}

    bool lets_go(int world_rank) {
        const bool agreed = prepare({world_rank}) == Vote::agreed;
        settle(false, {});
        return agreed;
    }
};

UNIT_TEST(deferred_window, leaving_is_refused_while_an_epoch_reaches_the_rank) {
    Member window;
    EXPECT(window.begin_lock({.target = 1, .site = made_here}) &&
           !window.begin_lock({.target = 1, .site = {}}));
    EXPECT(window.lets_go(10) && !window.lets_go(11) && window.any_open());
    window.end_lock(1);
    window.begin_lock({.target = Epochs::all_targets, .site = made_here});
    EXPECT(!window.lets_go(10));
    window.end_lock(Epochs::all_targets);
    for (const auto role : {Epochs::Role::access, Epochs::Role::exposure}) {
        window.begin_pscw(role, {made_here, {12}});
        EXPECT(window.lets_go(11) && !window.lets_go(12));
        window.end_pscw(role);
    }
    EXPECT(window.lets_go(12) && !window.any_open() && !window.freed_target(2));
}

UNIT_TEST(deferred_window, a_fence_opens_an_epoch_only_with_an_operation) {
    Member window;
    window.begin_fence();
    EXPECT(!window.lets_go(10));
    window.end_fence(true, true);
    window.begin_lock({.target = 1, .site = made_here});
    window.note_operation();
    window.end_lock(1);
    EXPECT(window.lets_go(10));
    window.note_operation();
    window.end_fence(false, false);
    EXPECT(!window.lets_go(10) && window.has_unfenced_operations());
    window.end_fence(true, false);
    EXPECT(window.lets_go(10));
}

UNIT_TEST(deferred_window, an_access_waits_for_the_decision_and_the_barrier_learns_of_it) {
    Member window;
    EXPECT(window.prepare({11}) == Vote::agreed);
    in_threads(2, [&](int thread) {
        if (thread == 0) return EXPECT(window.freed_target(1).value().freed == "grid.c:9");
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        window.settle(true, "grid.c:9");
    });
    EXPECT(!window.freed_target(0) && window.freed_target(Epochs::all_targets)->world_rank == 11);
    EXPECT(window.join_barrier() && !window.join_barrier() && window.barrier().voted_here == 1);

    Member unasked;
    EXPECT(unasked.join_barrier() && unasked.barrier().voted_here == 0);
    EXPECT(unasked.prepare({11}) == Vote::joined);
}

} // namespace
} // namespace exeunt::unit
