#include "watch/agent/messages.hpp"

#include "unit.hpp"
#include "watch/agent/rank_states.hpp"
#include "watch/schema/wire.hpp"

#include <climits>

using namespace exeunt::watch;
using namespace exeunt::watch::agent;

namespace {

constexpr Token secret{1234567, 7654321};

} // namespace

UNIT_TEST(messages, a_rank_state_survives_the_wire) {
    RankState state = freeing(4);
    state.activity = UINT64_MAX;
    state.waits[0].dependencies[0].bytes = INT64_MIN;
    state.ledger = {{some_window, INT_MIN, INT_MAX, 3, 2}};
    const RankState read = decode<RankState>(encode(state)).value();
    ck_assert(read.run_state == RunState::blocked && read.activity == UINT64_MAX);
    ck_assert(read.waits.at(0).call == "MPI_Win_free" && read.waits[0].can_defer);
    ck_assert(read.waits[0].dependencies.at(0).bytes == INT64_MIN);
    ck_assert(read.objects.at(1).recent.at(0).call == "MPI_Win_free");
    ck_assert(read.ledger.at(0).peer == INT_MIN && read.ledger[0].tag == INT_MAX);
    ck_assert(encode(read) == encode(state));
}

UNIT_TEST(messages, a_name_is_spelled_once_and_outlives_the_message) {
    std::string bytes = encode(freeing(4));
    ck_assert_uint_eq(bytes.find("MPI_Win_free"), bytes.rfind("MPI_Win_free"));
    const RankState read = decode<RankState>(bytes).value();
    bytes.assign(bytes.size(), 'x');
    ck_assert(read.waits.at(0).call == "MPI_Win_free");
}

UNIT_TEST(messages, names_are_bounded) {
    const std::string_view early = wire::intern("MPI_Barrier");
    for (std::size_t i = 0; i < wire::most_names; i++) wire::intern(std::to_string(i));
    ck_assert(wire::intern("one more") == wire::unknown_name);
    ck_assert_ptr_eq(wire::intern("MPI_Barrier").data(), early.data());
}

UNIT_TEST(messages, a_message_needs_the_token) {
    const std::string bytes = seal(secret, {3, Ping{.echo = true}});
    ck_assert_int_eq(unseal(secret, bytes).value().from, 3);
    ck_assert(!unseal({secret.high, secret.low + 1}, bytes));
    ck_assert(!unseal({secret.high + 1, secret.low}, bytes));
    ck_assert(!bears(secret, ""));
}

UNIT_TEST(messages, a_message_that_is_cut_or_padded_is_refused) {
    const std::string bytes = seal(secret, {1, Answers{9, {.unmerged = {{0, 0, "state"}}}}});
    ck_assert(unseal(secret, bytes));
    for (std::size_t size = 0; size < bytes.size(); size++)
        ck_assert(!unseal(secret, bytes.substr(0, size)));
    ck_assert(!unseal(secret, bytes + '\0'));
}

namespace {

enum class Short : std::uint8_t { one, two };
enum class Long : std::uint8_t { one, two, three };

template <class Choice>
struct Inner {
    Choice choice;
    std::optional<std::string> note;
};

template <class Choice>
struct Outer {
    std::vector<Inner<Choice>> items;
    std::chrono::milliseconds time;
};

// The version of a Value, followed by raw bytes.
template <class Value>
std::optional<Value> decode_body(std::string_view body) {
    wire::Writer writer;
    writer(wire::version_of<Value>());
    return decode<Value>(writer.take() + std::string(body));
}

} // namespace

UNIT_TEST(messages, values_out_of_range_are_refused) {
    ck_assert(decode_body<Long>("\x02"));
    ck_assert(!decode_body<Long>("\x03"));
    ck_assert(!decode_body<std::vector<int>>("\xff\xff\xff\xff\xff\xff\xff\x7f"));
    ck_assert(decode_body<int>("\xff\xff\xff\xff\x0f"));
    ck_assert(!decode_body<int>("\xff\xff\xff\xff\x1f")); // 33 bits
    ck_assert(!(decode_body<std::variant<int, Long>>("\x02\x01")));
}

UNIT_TEST(messages, a_struct_needs_no_list_of_its_fields) {
    const Outer<Long> sent{{{Long::three, "text"}, {}}, std::chrono::milliseconds(-7)};
    const auto read = decode<Outer<Long>>(encode(sent)).value();
    ck_assert(read.items.at(0).choice == Long::three && read.items[0].note == "text");
    ck_assert(!read.items.at(1).note && read.time == sent.time);
}

UNIT_TEST(messages, a_change_to_a_nested_type_changes_the_version) {
    const std::string bytes = encode(Outer<Short>{{{Short::two, {}}}, {}});
    ck_assert(decode<Outer<Short>>(bytes));
    ck_assert(!decode<Outer<Long>>(bytes));
    ck_assert(!decode<Outer<std::uint8_t>>(bytes));
}
