// What a round costs the busiest agent, with the real relays of a simulated job.
// Usage: tree-scale [NODES [RANKS_PER_NODE]]
#include "watch/agent/large_jobs.hpp"
#include "watch/agent/simulated_tree.hpp"

#include <cstdio>
#include <cstdlib>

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
        if (std::ssize(job.ask(root_node, {.topic = Topic::capture})) != ranks) return 1;
        print_busiest(job, tree.nodes, what);
    }
}
