// The ledger, the requests, and what the watch reads from them.
#include "objects/support.hpp"
#include "watch/capture/capture.hpp"
#include "watch/track/request_rules.hpp"

#include <set>

namespace exeunt::unit::capture_test {

using namespace watch;
using Ordinals = std::vector<std::uint64_t>;

constexpr CallInfo irecv{"MPI_Irecv"};
constexpr CallInfo waiting_call{"MPI_Waitall"};

constexpr Ledger &ledger = tracker.ledger;
constexpr Requests &requests = tracker.requests;

RankState ledger_state() {
    return capture_state({.exiting = true});
}

UNIT_TEST(ledger, keys_without_room_still_count_for_their_peer) {
    allow_concurrent_calls();
    constexpr int peers = 5;
    constexpr int tags = 4000;
    in_threads(3, [](int) {
        own_slot();
        for (int key = 0; key < peers * tags; key++) {
            ledger.count_sent({world_id, key % peers, key / peers});
            if (key % peers == 0) ledger.count_received({world_id, 0, key / peers});
        }
    });
    const RankState state = ledger_state();
    EXPECT(state.ledger.size() < 5000 && state.limits.empty());
    std::array<LedgerLine, peers> totals{};
    for (const LedgerLine &line : state.ledger) {
        EXPECT(line.object == no_object || line.sent == 3);
        totals.at(line.peer).sent += line.sent;
        totals.at(line.peer).received += line.received;
    }
    for (int peer = 0; peer < peers; peer++)
        EXPECT(totals[peer].sent == 3UL * tags &&
               totals[peer].received == (peer == 0 ? 3UL * tags : 0));
    for (const Envelope &key : {Envelope{world_id, 0, 0}, Envelope{world_id, 0, tags}}) {
        const std::uint64_t number = ledger.count_sent(key);
        ledger.count_sent(key);
        ledger.count_sent({world_id, 0, tags + 1});
        EXPECT(ledger.sends_since(key, number) == 1);
        for (int more = 0; more < 4096; more++) ledger.count_sent(key);
        EXPECT(ledger.sends_since(key, number) >= 4097);
    }
}

// A receive finds its line without a test for wildcards.
UNIT_TEST(ledger, a_pattern_never_gets_a_line) {
    for (const Envelope &pattern :
         {Envelope{world_id, 1, any_tag}, Envelope{world_id, any_rank, 0}}) {
        ledger.count_received(pattern);
        EXPECT(ledger.line(pattern) == nullptr);
    }
}

UNIT_TEST(ledger, it_says_when_even_the_peers_have_no_room) {
    for (int peer = 0; peer < 20'000; peer++) ledger.count_sent({world_id, peer, 0});
    const RankState state = ledger_state();
    EXPECT(state.is_limited(LimitScope::unlisted_peers) && state.ledger.size() < 10'000);
    for (const LedgerLine &line : state.ledger) EXPECT(line.sent == 1);
}

int open_requests() {
    int count = 0;
    requests.visit([&](const Request &) { count++; });
    return count;
}

UNIT_TEST(requests, a_cancelled_send_puts_the_counts_in_doubt_at_once) {
    requests.add(1, {}, false).wait.set_receive({world_id, 1, 5});
    requests.add(2, {}, false).wait.set_send(SendMode::standard, {world_id, 1, 5}, 1, 8);
    cancel_request(tracker, 1);
    EXPECT(ledger_state().limits.empty());
    cancel_request(tracker, 2);
    EXPECT(ledger_state().is_limited(LimitScope::messages, {world_id, 1, 5}));
    EXPECT(!ledger_state().is_limited(LimitScope::messages, {world_id, 1, 6}));
}

UNIT_TEST(limits, too_many_narrow_ones_become_a_wide_one) {
    for (int tag = 0; tag < 1000; tag++)
        limit_proof(tracker.limits.messages({world_id, 1, tag}), LimitReason::cancelled);
    limit_proof(tracker.limits.whole_rank(), LimitReason::unmodelled_call);
    limit_proof(tracker.limits.unlisted_peers(), LimitReason::too_many_peers);
    const RankState state = ledger_state();
    EXPECT(state.limits.size() < 100 && state.is_limited(LimitScope::messages, {world_id, 1, 999}));
    EXPECT(state.is_limited(LimitScope::rank) && state.is_limited(LimitScope::unlisted_peers));
}

UNIT_TEST(requests, each_is_claimed_once_and_the_newest_first_even_after_growth) {
    EXPECT(requests.claim(1) == nullptr);
    Request &older = requests.add(1, made_here, false);
    const std::uint64_t before_newer = requests.started();
    Request &newer = requests.add(1, made_here, true);
    for (Handle handle = 2; handle < 1000; handle++) requests.add(handle, made_here, false);
    EXPECT(requests.claim(1, before_newer) == &older);
    Requests::unclaim(older);
    EXPECT(requests.claim(1) == &newer && requests.claim(1) == &older);
    EXPECT(requests.claim(1) == nullptr && open_requests() == 1000);

    cancel_request(tracker, 1);
    EXPECT(older.in_doubt && newer.state == Request::State::inactive);
    requests.start(newer);
    EXPECT(!newer.in_doubt && newer.state == Request::State::active);
    requests.remove(older);
    EXPECT(&requests.add(1, made_here, false) == &older && !older.in_doubt);
    requests.clear();
    EXPECT(open_requests() == 0 && requests.claim(2) == nullptr);
    EXPECT(requests.are_all_plain());
}

UNIT_TEST(requests, one_handle_for_all_keeps_few_records) {
    for (int send = 0; send < 10'000; send++) requests.add(1, made_here, false);
    EXPECT(open_requests() == 4);
}

UNIT_TEST(requests, a_call_from_a_callback_leaves_the_outer_calls_handles) {
    Slot &slot = own_slot();
    const Request *first = &requests.add(1, made_here, false);
    const std::vector<int> outer{1, 0, 2};
    const AwaitedHandles::Scope<int> waiting(slot.awaited, outer, 0, requests.started());
    {
        // The engine has completed the first, and uses its handle again.
        const Request *again = &requests.add(1, made_here, false);
        const std::vector<int> inner(1000, 1);
        const AwaitedHandles::Scope<int> nested(slot.awaited, inner, 0, requests.started());
        EXPECT(awaited_requests(tracker, slot).at(0) == again);
    }
    EXPECT(awaited_requests(tracker, slot) == std::vector<const Request *>{first, nullptr});
}

UNIT_TEST(ledger, no_count_is_lost_as_a_second_thread_begins_to_write) {
    own_slot();
    allow_concurrent_calls();
    Ledger::Line &line = *tracker.ledger.line({world_id, 1, 0});
    std::atomic<bool> done = false;
    std::thread second([&] {
        own_slot();
        for (int round = 0; round < 200'000; round++) Ledger::count_sent(line);
        done = true;
    });
    std::uint64_t own = 0;
    for (; !done; own++) Ledger::count_sent(line);
    second.join();
    EXPECT(line.sent == own + 200'000);
}

UNIT_TEST(requests, ever_new_handles_need_no_new_records) {
    Request &lasting = requests.add(0, made_here, false);
    std::set<const Request *> used;
    for (Handle handle = 1; handle < 100'000; handle++) {
        used.insert(&requests.add(handle, made_here, false));
        requests.remove(*requests.claim(handle));
        EXPECT(requests.claim(handle) == nullptr);
    }
    EXPECT(used.size() < 64 && requests.claim(0) == &lasting);
    EXPECT(requests.claim(Request::no_handle) == nullptr);
}

UNIT_TEST(requests, threads_begin_and_complete_them_while_the_watch_reads) {
    allow_concurrent_calls();
    in_threads(4, [](int thread) {
        Slot &slot = own_slot();
        for (int round = 0; round < 20; round++) {
            if (thread == 0) {
                watch::capture_state();
                continue;
            }
            const Handle first = thread * 1000UL;
            for (Handle handle = first; handle < first + 100; handle++)
                requests.add(handle, made_here, false).wait.set_receive({world_id, thread, 0});
            for (Handle handle = first; handle < first + 100; handle++) {
                {
                    const AwaitedHandles::Scope<Handle> awaited(slot.awaited, {&handle, 1}, 0,
                                                                requests.started());
                    const Blocked blocked(slot, Waiting::all_requests);
                    std::this_thread::yield();
                }
                Request *request = requests.claim(handle);
                EXPECT(request != nullptr && request->wait.peer == thread);
                requests.remove(*request);
            }
        }
    });
    EXPECT(open_requests() == 0);
}

Request &post_receive(Handle handle, int tag) {
    Request &request = requests.add(handle, {&irecv}, false);
    request.wait.set_receive({world_id, 1, tag});
    return request;
}

RankState captured_in(Waiting how, const std::vector<Handle> &handles = {}) {
    Slot &slot = own_slot();
    slot.frame.call = &waiting_call;
    const AwaitedHandles::Scope<Handle> awaited(slot.awaited, handles, 0, requests.started());
    const Blocked blocked(slot, how);
    RankState state = watch::capture_state();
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
    EXPECT(ordinals_in(state) == Ordinals{1, 2} && state.posted.at(0).count == 3);
    EXPECT(state.waits[0].call == "MPI_Waitall" && !state.waits[0].any_dependency);
    EXPECT(state.waits[0].dependencies[0].tag == 6 &&
           state.waits[0].dependencies[0].begun_by == "MPI_Irecv");
    EXPECT(captured_in(Waiting::any_request, {1, 2}).waits[0].any_dependency);
    EXPECT(captured_in(Waiting::all_requests, {3}).waits[0].dependencies[0].limit ==
           LimitReason::request_in_doubt);

    own_slot().wait.set_receive({world_id, 1, 5});
    EXPECT(ordinals_in(captured_in(Waiting::single)) == Ordinals{3});
    EXPECT(captured_in(Waiting::single).posted.at(0).count == 4);
    EXPECT(captured_in(Waiting::probe).posted.at(0).count == 3);

    // A freed receive still takes its message, but not from one that was posted before it.
    free_request(tracker, *requests.claim(4));
    EXPECT(ordinals_in(captured_in(Waiting::single)) == Ordinals{3});
    EXPECT(ordinals_in(captured_in(Waiting::all_requests, {1})) == Ordinals{1});
    EXPECT(captured_in(Waiting::probe).posted.at(0).count == 3);
}

UNIT_TEST(capture, a_second_thread_takes_away_the_order) {
    allow_concurrent_calls();
    own_slot();
    in_threads(1, [](int) { own_slot(); });
    post_receive(1, 5);
    post_receive(2, 5);
    EXPECT(ordinals_in(captured_in(Waiting::all_requests, {2})) == Ordinals{1});
    const Envelope to{world_id, 1, 0};
    own_slot().wait.set_send(SendMode::synchronous, to, ledger.count_sent(to), 8);
    EXPECT(ordinals_in(captured_in(Waiting::single)) == Ordinals{2});
}

UNIT_TEST(capture, a_standard_send_among_others_may_be_done) {
    post_receive(1, 5);
    Request &send = requests.add(2, made_here, false);
    send.wait.set_send(SendMode::standard, {world_id, 1, 0}, 1, 8);
    const auto is_limited = [](const RankState &state) {
        return state.waits[0].dependencies.back().is_limited();
    };
    EXPECT(is_limited(captured_in(Waiting::all_requests, {1, 2})));
    EXPECT(!is_limited(captured_in(Waiting::all_requests, {2})));
    EXPECT(!is_limited(captured_in(Waiting::any_request, {1, 2})));
    own_slot().focus = &send;
    EXPECT(!is_limited(captured_in(Waiting::all_requests, {1, 2})));
}

UNIT_TEST(capture, each_way_of_waiting_has_its_needs) {
    Slot &slot = own_slot();
    EXPECT(watch::capture_state().run_state == RunState::running);
    slot.wait.set_receive({world_id, any_rank, post_tag});
    slot.set_peers({3, 4});
    EXPECT(captured_in(Waiting::each_peer).waits[0].dependencies.at(1).peer == 4);
    slot.partner = 2;
    const Dependency send = captured_in(Waiting::exchange).waits[0].dependencies.at(1);
    EXPECT(send.peer == 2 && send.limit == LimitReason::may_be_complete);
    EXPECT(captured_in(Waiting::win_free_barrier).waits[0].can_defer);
    EXPECT(!captured_in(Waiting::single).waits[0].can_defer);

    EXPECT(captured_in(Waiting::single).limits.empty());
    limit_proof(tracker.limits.whole_rank(), LimitReason::unmodelled_call);
    EXPECT(captured_in(Waiting::single).limits.at(0).call == "MPI_Waitall");
}

UNIT_TEST(capture, leaving_out_a_dependency_never_makes_a_wait_for_any_look_stuck) {
    std::vector<Handle> all;
    for (int peer = 1; peer <= 5000; peer++) {
        requests.add(peer, {&irecv}, false).wait.set_receive({world_id, peer, 0});
        all.push_back(peer);
    }
    const Wait wait = captured_in(Waiting::any_request, all).waits[0];
    EXPECT(wait.dependencies.size() < 5000);
    EXPECT(wait.dependencies.back().limit == LimitReason::too_many_requests);
}

UNIT_TEST(capture, many_like_receives_are_one_dependency) {
    std::vector<Handle> all;
    for (Handle handle = 1; handle <= 5000; handle++) {
        post_receive(handle, 0);
        all.push_back(handle);
    }
    EXPECT(ordinals_in(captured_in(Waiting::all_requests, all)) == Ordinals{5000});
    EXPECT(ordinals_in(captured_in(Waiting::any_request, all)) == Ordinals{1});
    all.push_back(5001); // one with no record is complete
    EXPECT(captured_in(Waiting::any_request, all).waits[0].dependencies.at(0).is_limited());
}

} // namespace exeunt::unit::capture_test
