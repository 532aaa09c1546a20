#include "unit.hpp"
#include "watch/agent/large_jobs.hpp"
#include "watch/agent/simulated_tree.hpp"

using namespace exeunt;
using namespace exeunt::watch;
using namespace exeunt::watch::agent;

namespace {

// Returns the bytes that the root has sent and received.
std::size_t check_all_arrive(Tree tree, int per_node, const SimulatedTree::AnswerOf &answer_of) {
    SimulatedTree job(tree, per_node, answer_of);
    std::vector<Answer> answers = job.ask(root_node, {});
    std::ranges::sort(answers, {}, &Answer::rank);
    ck_assert_int_eq(std::ssize(answers), std::int64_t{tree.nodes} * per_node);
    for (int rank = 0; rank < std::ssize(answers); rank++) {
        const Answer &answer = answers[rank];
        ck_assert(answer.rank == rank && answer.node == rank / per_node &&
                  answer.bytes == answer_of(rank));
    }
    return job.traffic(root_node).bytes;
}

} // namespace

UNIT_TEST(merged_answers, alike_ranks_take_under_ten_bytes_each) {
    constexpr int nodes = 25, per_node = 100, ranks = nodes * per_node;
    for (const auto state_of : {with_one_straggler, in_ring}) {
        const auto answer = [&](int rank) { return encode(state_of(rank, ranks)); };
        ck_assert_uint_lt(check_all_arrive({nodes, 4}, per_node, answer), std::size_t{10} * ranks);
    }
}

UNIT_TEST(merged_answers, ranks_that_are_alone_on_their_nodes_merge_too) {
    constexpr int ranks = 400;
    const auto answer = [](int rank) { return encode(in_halo_exchange(rank, ranks)); };
    ck_assert_uint_lt(check_all_arrive({ranks, 4}, 1, answer), answer(0).size() * ranks / 4);
}

UNIT_TEST(merged_answers, any_bytes_come_back_as_they_were) {
    check_all_arrive({30, 3}, 20, [](int rank) {
        constexpr std::array letters{'\0', '\1', 'a', '\x7f', '\x80', '\xff'};
        std::string bytes(rank % 50 == 0 ? 5000 : mix(0, rank) % 14, '\xff');
        for (std::size_t index = rank % 3 == 0 ? 9 : 0; index < bytes.size(); index++)
            bytes[index] = letters.at(mix(rank, index) % letters.size());
        return bytes;
    });
}

UNIT_TEST(merged_answers, a_false_count_of_rows_is_cut_short) {
    const MergedAnswers::Column endless{{1}, {{0, UINT32_MAX}}};
    const MergedAnswers merged{{{endless}, {endless, endless, endless}, {{}, {}, {}}}};
    ck_assert_uint_eq(merged.expand(100 * sizeof(Answer)).size(), 100);
}
