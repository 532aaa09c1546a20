// The ledger, the requests, and what the watch reads from them.
#include "objects/support.hpp"
#include "watch/capture/capture.hpp"
#include "watch/track/requests.hpp"

#include <set>

namespace exeunt::unit::capture_test {

using namespace watch;
using Ordinals = std::vector<std::uint64_t>;

constexpr CallInfo irecv{"MPI_Irecv"};
constexpr CallInfo waiting_call{"MPI_Waitall"};

RankState ledger_state() {
    RankState state;
    ledger.copy_to(state);
    return state;
}

UNIT_TEST(ledger, keys_without_room_still_count_for_their_peer) {
    concurrent = true;
    constexpr int peers = 5;
    constexpr int tags = 4000;
    in_threads(3, [](int) {
        for (int key = 0; key < peers * tags; key++) {
            ledger.count_sent(world_id, key % peers, key / peers);
            if (key % peers == 0) Ledger::count_received(ledger.line(world_id, 0, key / peers));
        }
    });
    const RankState state = ledger_state();
    EXPECT(state.ledger.size() < 5000 && !state.ledger_full && !state.ledger_inexact);
    std::array<LedgerLine, peers> totals{};
    for (const LedgerLine &line : state.ledger) {
        EXPECT(line.object == no_object || line.sent == 3);
        totals.at(line.peer).sent += line.sent;
        totals.at(line.peer).received += line.received;
    }
    for (int peer = 0; peer < peers; peer++)
        EXPECT(totals[peer].sent == 3UL * tags &&
               totals[peer].received == (peer == 0 ? 3UL * tags : 0));
    EXPECT(ledger.count_sent(world_id, 0, 0) == 4 && ledger.count_sent(world_id, 0, tags) == 0);
}

UNIT_TEST(ledger, it_says_when_even_the_peers_have_no_room) {
    for (int peer = 0; peer < 20'000; peer++) ledger.count_sent(world_id, peer, 0);
    const RankState state = ledger_state();
    EXPECT(state.ledger_full && state.ledger.size() < 10'000);
    for (const LedgerLine &line : state.ledger) EXPECT(line.sent == 1);
}

int open_requests() {
    int count = 0;
    requests.visit([&](const Request &) { count++; });
    return count;
}

UNIT_TEST(requests, a_cancelled_send_puts_the_counts_in_doubt_at_once) {
    const auto is_inexact = [] {
        RankState state;
        ledger.copy_to(state);
        return state.ledger_inexact;
    };
    requests.add(1, {}, false).wait.set({.kind = DependencyKind::receive});
    requests.add(2, {}, false).wait.set({.kind = DependencyKind::send});
    requests.note_cancel(1);
    EXPECT(!is_inexact());
    requests.note_cancel(2);
    EXPECT(is_inexact());
}

UNIT_TEST(requests, each_is_claimed_once_and_the_newest_first_even_after_growth) {
    const Slot &slot = own_slot();
    EXPECT(requests.claim(1, slot) == nullptr);
    Request &older = requests.add(1, made_here, false);
    Request &newer = requests.add(1, made_here, true);
    for (Handle handle = 2; handle < 1000; handle++) requests.add(handle, made_here, false);
    EXPECT(requests.claim(1, slot) == &newer && requests.claim(1, slot) == &older);
    EXPECT(requests.claim(1, slot) == nullptr && open_requests() == 1000);

    requests.note_cancel(1);
    EXPECT(older.in_doubt && newer.state == Request::State::inactive);
    requests.start(newer);
    EXPECT(!newer.in_doubt && newer.state == Request::State::active);
    Requests::remove(older);
    EXPECT(&requests.add(1, made_here, false) == &older && !older.in_doubt);
    requests.clear();
    EXPECT(open_requests() == 0 && requests.claim(2, slot) == nullptr);
}

UNIT_TEST(requests, ever_new_handles_need_no_new_records) {
    const Slot &slot = own_slot();
    Request &lasting = requests.add(0, made_here, false);
    std::set<const Request *> used;
    for (Handle handle = 1; handle < 100'000; handle++) {
        used.insert(&requests.add(handle, made_here, false));
        Requests::remove(*requests.claim(handle, slot));
        EXPECT(requests.claim(handle, slot) == nullptr);
    }
    EXPECT(used.size() < 64 && requests.claim(0, slot) == &lasting);
    EXPECT(requests.claim(Request::no_handle, slot) == nullptr);
}

UNIT_TEST(requests, threads_begin_and_complete_them_while_the_watch_reads) {
    concurrent = true;
    in_threads(4, [](int thread) {
        Slot &slot = own_slot();
        for (int round = 0; round < 20; round++) {
            if (thread == 0) {
                watch::capture_state();
                continue;
            }
            const Handle first = thread * 1000UL;
            for (Handle handle = first; handle < first + 100; handle++)
                requests.add(handle, made_here, false).wait.set_receive(world_id, thread, 0);
            for (Handle handle = first; handle < first + 100; handle++) {
                Request *request = requests.claim(handle, slot);
                EXPECT(request != nullptr && request->wait.peer == thread);
                {
                    const Blocked blocked(slot, Waiting::all_requests);
                    std::this_thread::yield();
                }
                Requests::remove(*request);
            }
        }
    });
    EXPECT(open_requests() == 0);
}

Request &post_receive(Handle handle, int tag) {
    Request &request = requests.add(handle, {&irecv}, false);
    request.wait.set_receive(world_id, 1, tag);
    return request;
}

RankState captured_in(Waiting how, std::initializer_list<Handle> claimed = {}) {
    Slot &slot = own_slot();
    slot.frame.call = &waiting_call;
    std::vector<Request *> claims;
    for (const Handle handle : claimed) claims.push_back(requests.claim(handle, slot));
    const Blocked blocked(slot, how);
    RankState state = watch::capture_state();
    for (Request *request : claims) Requests::unclaim(*request);
    EXPECT(state.run_state == RunState::blocked && state.waits.size() == 1);
    return state;
}

Ordinals ordinals_in(const RankState &state) {
    Ordinals found;
    for (const Dependency &dependency : state.waits[0].dependencies)
        found.push_back(dependency.ordinal);
    return found;
}

UNIT_TEST(capture, a_receive_needs_a_message_for_each_like_receive_before_it) {
    post_receive(1, 5);
    post_receive(2, 6);
    post_receive(3, 5).in_doubt = true;
    post_receive(4, 5);
    const RankState state = captured_in(Waiting::all_requests, {4, 2});
    EXPECT(ordinals_in(state) == Ordinals{1, 2} && state.posted.size() == 4);
    EXPECT(state.waits[0].call == "MPI_Waitall" && !state.waits[0].any_dependency);
    EXPECT(state.waits[0].dependencies[0].tag == 6 &&
           state.waits[0].dependencies[0].begun_by == "MPI_Irecv");
    EXPECT(captured_in(Waiting::any_request, {1, 2}).waits[0].any_dependency);
    EXPECT(captured_in(Waiting::all_requests, {3}).waits[0].dependencies[0].kind ==
           DependencyKind::unknown);

    own_slot().wait.set_receive(world_id, 1, 5);
    EXPECT(ordinals_in(captured_in(Waiting::single)) == Ordinals{3});
    EXPECT(captured_in(Waiting::single).posted.size() == 5);
    EXPECT(captured_in(Waiting::probe).posted.size() == 4);
}

UNIT_TEST(capture, a_second_thread_takes_away_the_order) {
    concurrent = true;
    own_slot();
    in_threads(1, [](int) { own_slot(); });
    post_receive(1, 5);
    post_receive(2, 5);
    EXPECT(ordinals_in(captured_in(Waiting::all_requests, {2})) == Ordinals{1});
    own_slot().wait.set_send(Certainty::sure, world_id, 1, 0, 7, 8);
    EXPECT(ordinals_in(captured_in(Waiting::single)) == Ordinals{6});
}

UNIT_TEST(capture, a_standard_send_among_others_may_be_done) {
    post_receive(1, 5);
    Request &send = requests.add(2, made_here, false);
    send.wait.set_send(Certainty::unless_buffered, world_id, 1, 0, 1, 8);
    const auto certainty = [](const RankState &state) {
        return state.waits[0].dependencies.back().certainty;
    };
    EXPECT(certainty(captured_in(Waiting::all_requests, {1, 2})) == Certainty::maybe_done);
    EXPECT(certainty(captured_in(Waiting::all_requests, {2})) == Certainty::unless_buffered);
    EXPECT(certainty(captured_in(Waiting::any_request, {1, 2})) == Certainty::unless_buffered);
    own_slot().focus = &send;
    EXPECT(certainty(captured_in(Waiting::all_requests, {1, 2})) == Certainty::unless_buffered);
}

UNIT_TEST(capture, each_way_of_waiting_has_its_needs) {
    Slot &slot = own_slot();
    EXPECT(watch::capture_state().run_state == RunState::running);
    slot.wait.set_receive(world_id, any_rank, post_tag);
    slot.set_peers({3, 4});
    EXPECT(captured_in(Waiting::each_peer).waits[0].dependencies.at(1).peer == 4);
    slot.partner = 2;
    const Dependency send = captured_in(Waiting::exchange).waits[0].dependencies.at(1);
    EXPECT(send.peer == 2 && send.certainty == Certainty::maybe_done);
    EXPECT(captured_in(Waiting::win_free_barrier).waits[0].can_defer);
    EXPECT(!captured_in(Waiting::single).waits[0].can_defer);

    EXPECT(!captured_in(Waiting::single).other_callers);
    watch::note_unmodelled_call();
    EXPECT(captured_in(Waiting::single).other_callers);
}

UNIT_TEST(capture, leaving_out_a_need_never_makes_a_wait_for_any_look_stuck) {
    for (Handle handle = 1; handle <= 5000; handle++) {
        post_receive(handle, 0);
        requests.claim(handle, own_slot());
    }
    EXPECT(captured_in(Waiting::all_requests).waits[0].dependencies.size() < 5000);
    EXPECT(captured_in(Waiting::any_request).waits[0].dependencies[0].kind ==
           DependencyKind::unknown);
}

} // namespace exeunt::unit::capture_test
