#include "unit.hpp"
#include "watch/agent/simulated_tree.hpp"

using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

// Node 1 has children 2-4, node 2 has 5-7, and node 5 has 14-16.
constexpr Tree tree{.nodes = 20, .fan_out = 3};
constexpr SubtreeState stuck{.waiting = true, .moving = false, .news = true};

std::vector<int> missing(SimulatedTree &job, int asker = root_node) {
    std::vector<int> count(tree.nodes);
    for (const Answer &answer : job.ask(asker, {.patience_ms = 100})) count.at(answer.rank)++;
    std::vector<int> nodes;
    for (int node = 0; node < tree.nodes; node++) {
        ck_assert_int_le(count[node], 1);
        if (count[node] == 0) nodes.push_back(node);
    }
    return nodes;
}

std::string answer_of(SimulatedTree &job, int asker, int rank, Topic topic) {
    const auto answers = job.ask(asker, {.topic = topic, .ranks = {rank}});
    ck_assert_uint_eq(answers.size(), 1);
    return answers[0].bytes;
}

} // namespace

UNIT_TEST(relay, every_node_has_one_parent_that_lists_it) {
    for (const int nodes : {1, 2, 3, 18, 19, 10'000}) {
        const Tree shape{nodes};
        int listed = 0;
        for (int node = 0; node < nodes; node++) {
            for (const int child : shape.children(node)) {
                listed++;
                ck_assert_int_eq(shape.parent(child), node);
                ck_assert_int_lt(shape.height(child), shape.height(node));
            }
        }
        ck_assert_int_eq(listed, nodes - 1);
    }
}

UNIT_TEST(relay, nothing_is_sent_while_the_job_moves) {
    SimulatedTree job(tree, 1);
    job.run_for(1h);
    for (int node = 0; node < tree.nodes; node++) ck_assert_uint_eq(job.traffic(node).messages, 0);
}

UNIT_TEST(relay, every_rank_answers_once_and_without_a_timeout) {
    SimulatedTree job(tree, 1);
    ck_assert(missing(job).empty());
    ck_assert(job.now() == 0s);
}

UNIT_TEST(relay, the_root_learns_who_waits_and_whether_anyone_moves) {
    SimulatedTree job(tree, 1);
    job.relay(16).set_local_state(stuck);
    job.run_for(1ms);
    ck_assert(
        (job.relay(0).subtree() == SubtreeState{.waiting = true, .moving = true, .news = true}));
    missing(job);
    ck_assert((job.relay(0).subtree() == SubtreeState{.waiting = true, .moving = true}));
    for (int node = 0; node < tree.nodes; node++) job.relay(node).set_local_state(stuck);
    job.run_for(1ms);
    ck_assert(job.relay(0).subtree() == stuck);
}

UNIT_TEST(relay, a_silent_node_is_bypassed_until_it_is_back) {
    SimulatedTree job(tree, 1);
    job.stop(5);
    ck_assert((missing(job) == std::vector{5, 14, 15, 16}));
    const Time before = job.now();
    ck_assert(missing(job) == std::vector{5});
    ck_assert(job.now() == before);
    job.relay(15).set_local_state(stuck);
    job.run_for(1ms);
    ck_assert(job.relay(0).subtree().waiting);

    job.resume(5);
    job.run_for(10s);
    ck_assert(missing(job).empty());
    ck_assert(job.relay(0).subtree().waiting);
}

UNIT_TEST(relay, only_the_deputy_takes_over_from_a_silent_root) {
    SimulatedTree job(tree, 1);
    for (int node = 0; node < tree.nodes; node++) job.relay(node).set_local_state(stuck);
    job.run_for(1min);
    ck_assert(!job.relay(deputy_node).leads());
    job.stop(root_node);
    job.run_for(Relay::ping_interval + Relay::root_silence);
    for (int node = 1; node < tree.nodes; node++)
        ck_assert(job.relay(node).leads() == (node == deputy_node));
    ck_assert(missing(job, deputy_node) == std::vector{0});
    job.resume(root_node);
    job.run_for(1ms);
    ck_assert(!job.relay(deputy_node).leads());
}

UNIT_TEST(relay, a_node_that_said_farewell_is_answered_for) {
    SimulatedTree job(tree, 1);
    job.relay(5).send_handoff({{{5, 5}}});
    job.stop(5);
    job.run_for(1ms);
    ck_assert(missing(job).empty());
    ck_assert(answer_of(job, root_node, 5, Topic::capture).empty());

    job.relay(root_node).send_handoff({{{0, 0, "last state", "last words"}}});
    job.stop(root_node);
    job.run_for(1ms);
    ck_assert(job.relay(deputy_node).leads());
    ck_assert(answer_of(job, deputy_node, 0, Topic::describe) == "last words");
}

UNIT_TEST(relay, a_will_sent_in_case_counts_only_once_the_node_is_silent) {
    SimulatedTree job(tree, 1);
    job.relay(19).send_handoff({{{19, 19, "last state"}}, true});
    job.run_for(1ms);
    ck_assert(answer_of(job, root_node, 19, Topic::capture) == "here");
    job.stop(19);
    ck_assert(answer_of(job, root_node, 19, Topic::capture) == "last state");
}

UNIT_TEST(relay, a_status_request_finds_the_root_and_its_way_back) {
    SimulatedTree job(tree, 1);
    job.relay(16).request_status();
    job.run_for(1ms);
    ck_assert(job.relay(0).status_wanted());
    job.relay(0).reply_status("{}");
    job.run_for(1ms);
    ck_assert(job.relay(16).take_status() == "{}");
    ck_assert(!job.relay(5).take_status());
}

UNIT_TEST(relay, a_message_from_outside_the_neighbourhood_changes_nothing) {
    SimulatedTree job(tree, 1);
    for (const int from : {-1, 0, 16, 20}) job.relay(0).receive({from, stuck}, 0s);
    ck_assert(job.relay(0).subtree() == SubtreeState{});
}
