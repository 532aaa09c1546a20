// The real relays of a whole job in one thread, with a fake channel, clock and ranks.
#pragma once

#include "watch/agent/tree/relay.hpp"

#include <algorithm>
#include <deque>

namespace exeunt::watch::agent {

class SimulatedTree {
public:
    struct Traffic {
        std::size_t messages = 0; // sent and received
        std::size_t bytes = 0;
    };

    using AnswerOf = std::function<std::string(int rank)>; // to every question

    SimulatedTree(
        Tree tree, int ranks_per_node, AnswerOf answer = [](int /*rank*/) { return "here"; })
        : answer_(std::move(answer)) {
        for (int node = 0; node < tree.nodes; node++)
            nodes_.emplace_back(*this, tree, node, ranks_per_node);
    }

    Relay &relay(int node) { return nodes_.at(node).relay; }
    Traffic &traffic(int node) { return nodes_.at(node).traffic; }
    [[nodiscard]] Time now() const { return now_; }

    // A stopped node does nothing. What is sent to it arrives when it is continued.
    void stop(int node) { nodes_.at(node).stopped = true; }
    void resume(int node) {
        nodes_.at(node).stopped = false;
        for (std::string &bytes : std::exchange(nodes_.at(node).held, {}))
            in_flight_.emplace_back(node, std::move(bytes));
    }

    // Messages take no time.
    void run_for(Time duration) {
        for (const Time end = now_ + duration; now_ < end;) now_ = std::min(settle(), end);
        settle();
    }

    std::vector<Answer> ask(int node, Question question) {
        relay(node).ask(std::move(question), now_);
        for (Time next = settle(); relay(node).asking(); next = settle()) now_ = next;
        return relay(node).take_result();
    }

private:
    struct Node final : LocalRanks {
        Node(SimulatedTree &job, Tree tree, int node, int ranks)
            : job(job), node(node), ranks(ranks),
              relay(tree, node, *this, [this](int to, Body body) { send(to, std::move(body)); }) {}

        void send(int to, Body body) {
            std::string bytes = seal(token, {node, std::move(body)});
            count(bytes);
            job.in_flight_.emplace_back(to, std::move(bytes));
        }
        void count(const std::string &bytes) {
            traffic.messages++;
            traffic.bytes += bytes.size();
        }
        void pose(const Question &question) override { wanted = question.ranks; }
        bool all_answered() override { return true; }
        std::vector<Answer> collect() override {
            std::vector<Answer> answers;
            for (int rank = node * ranks; rank < (node + 1) * ranks; rank++)
                if (wanted.empty() || std::ranges::binary_search(wanted, rank))
                    answers.push_back({rank, node, job.answer_(rank)});
            return answers;
        }

        SimulatedTree &job;
        int node;
        int ranks;
        Relay relay;
        std::vector<int> wanted;
        Traffic traffic;
        bool stopped = false;
        std::vector<std::string> held;
    };

    // Until nothing is in flight. Returns the next deadline.
    Time settle() {
        for (;;) {
            Time next = never;
            for (Node &node : nodes_)
                if (!node.stopped) next = std::min(next, node.relay.advance(now_));
            if (in_flight_.empty()) return next;
            for (auto &[to, bytes] : std::exchange(in_flight_, {})) deliver(nodes_.at(to), bytes);
        }
    }

    void deliver(Node &node, std::string &bytes) {
        if (node.stopped) {
            node.held.push_back(std::move(bytes));
            return;
        }
        node.count(bytes);
        node.relay.receive(unseal(token, bytes).value(), now_);
    }

    static constexpr Token token{0x8f3a'61c2'9d04'7be5, 0xc417'e9a0'52b8'3d6f};
    AnswerOf answer_;
    std::deque<Node> nodes_;
    std::vector<std::pair<int, std::string>> in_flight_;
    Time now_{0};
};

} // namespace exeunt::watch::agent
