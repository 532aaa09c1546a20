// What a round costs the busiest agent and the root, with the real relays of a simulated job.
// Usage: tree-scale [NODES [RANKS_PER_NODE]]
#include "watch/agent/job.hpp"
#include "watch/agent/large_jobs.hpp"
#include "watch/agent/simulated_tree.hpp"
#include "watch/analysis/stragglers.hpp"
#include "watch/explain/standstill.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

using namespace exeunt;
using namespace exeunt::watch;
using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

void print_busiest(SimulatedTree &job, int nodes, const char *what) {
    const std::size_t at_root = job.traffic(root_node).bytes;
    SimulatedTree::Traffic most;
    for (int node = 0; node < nodes; node++) {
        const SimulatedTree::Traffic traffic = std::exchange(job.traffic(node), {});
        most = {std::max(most.messages, traffic.messages), std::max(most.bytes, traffic.bytes)};
    }
    std::printf("%-32s %10zu %12zu %12zu\n", what, most.messages, most.bytes, at_root);
}

// The root, once the answers have come.
struct Root final : Job {
    Time now() override { return Time(0); }
    Time cpu_used() override { return Time(0); }
    std::vector<Answer> ask(Question /*question*/) override { return std::move(answers); }
    Snapshot blank_snapshot() override {
        Snapshot blank(nodes);
        for (int rank = 0; rank < ranks; rank++) blank.append({});
        return blank;
    }
    void publish(const report::Report & /*report*/) override {}
    void end() override {}

    int nodes = 0;
    int ranks = 0;
    std::vector<Answer> answers;
};

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

// Returns how many ranks it is about. A hang that is no deadlock must be a straggler's.
int analyse_and_report(const Snapshot &before, const Snapshot &after, Standstills standstills) {
    Findings findings = analyse(before, after, {.apart = 1s});
    const bool proven = findings.verdict != Verdict::none;
    if (!proven) {
        standstills.update(after, 1s, 1s);
        findings = standstills.find_new_stragglers(after, 1s);
    }
    if (findings.culprits.empty() || ranks_to_describe(after, findings).empty()) return 0;
    const report::Report report =
        (proven ? compose : compose_straggler)(after, findings, {}, Outcome::ends, 1s);
    return to_text(report).empty() ? 0 : report.ranks.count;
}

bool print_roots_work(Root &root, const std::vector<Answer> &answers) {
    root.answers = answers;
    const Snapshot before = take_snapshot(root);
    Standstills standstills;
    standstills.update(before, 0s, 0s);
    root.answers = answers;
    const double start = cpu_seconds();
    const Snapshot after = take_snapshot(root);
    const double decoding = cpu_seconds() - start;
    constexpr int rounds = 3; // the best one counts
    std::array<double, rounds> times{};
    for (double &time : times) {
        Standstills so_far = standstills;
        const double began = cpu_seconds();
        if (analyse_and_report(before, after, std::move(so_far)) != root.ranks) return false;
        time = cpu_seconds() - began;
    }
    std::printf(
        "    the root's CPU: %.3f s to decode into %zu runs, %.3f s for analysis and report\n",
        decoding, after.runs().size(), std::ranges::min(times));
    return true;
}

} // namespace

int main(int argc, char **argv) {
    const long nodes = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 10'000;
    const long per_node = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 100;
    constexpr long most_ranks = 10'000'000;
    if (nodes < 1 || per_node < 1 || nodes > most_ranks / per_node) {
        std::fprintf(stderr, "usage: tree-scale [NODES [RANKS_PER_NODE]], up to %ld ranks\n",
                     most_ranks);
        return 2;
    }
    const Tree tree{static_cast<int>(nodes)};
    const auto ranks = static_cast<int>(nodes * per_node);
    auto *state_of = with_one_straggler;
    SimulatedTree job(tree, static_cast<int>(per_node),
                      [&](int rank) { return encode(state_of(rank, ranks)); });
    std::printf("%d nodes, %d ranks, %d levels\n", tree.nodes, ranks, tree.height(root_node) + 1);
    std::printf("%-32s %10s %12s %12s\n", "busiest agent, in and out", "messages", "bytes",
                "the root's");

    Root root;
    root.nodes = tree.nodes;
    root.ranks = ranks;
    job.run_for(1h);
    print_busiest(job, tree.nodes, "an hour of a job that moves");
    for (int node = 0; node < tree.nodes; node++)
        job.relay(node).set_local_state({.waiting = true, .moving = false, .news = true});
    job.run_for(1ms);
    print_busiest(job, tree.nodes, "every rank comes to a stop");
    for (const auto &[hang, what] : {std::pair{&with_one_straggler, "a snapshot of one straggler"},
                                     {&in_ring, "of a ring"},
                                     {&in_halo_exchange, "of a halo exchange"}}) {
        state_of = hang;
        const std::vector<Answer> answers = job.ask(root_node, {.topic = Topic::capture});
        print_busiest(job, tree.nodes, what);
        if (std::ssize(answers) != ranks || !print_roots_work(root, answers)) return 1;
    }
}
