#include "watch/agent/channel/channel.hpp"

#include "unit.hpp"
#include "watch/agent/channel/fragments.hpp"

#include <array>
#include <dlfcn.h>
#include <filesystem>
#include <random>
#include <unistd.h>

using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

constexpr Token token{1, 2};

std::unique_ptr<Channel> on_loopback(int node, const Token &own_token = token) {
    return open_ucx_channel(
        {own_token, node, "lo", [] {}, [](const char *what) { ck_abort_msg("%s", what); }});
}

std::vector<std::string> next_messages(Channel &channel) {
    for (;; std::this_thread::sleep_for(1ms))
        if (auto messages = channel.receive(); !messages.empty()) return messages;
}

} // namespace

UNIT_TEST(channel, a_message_with_a_gap_is_dropped_and_the_next_arrives) {
    const std::string message(3 * fragment_payload, 'x');
    Assembler assembler(token);
    const auto add = [&](int from, std::size_t piece) {
        return assembler.add(cut_fragment(token, from, message, piece * fragment_payload));
    };
    ck_assert(!add(1, 0) && !add(1, 2) && !add(1, 1) && !add(1, 2));
    ck_assert(!add(1, 0) && !add(2, 0) && !add(1, 1) && !add(2, 1));
    ck_assert(add(1, 2) == message && add(2, 2) == message);
}

UNIT_TEST(channel, carries_long_messages_and_drops_those_without_the_token) {
    const auto receiver = on_loopback(0);
    auto stranger = on_loopback(1, {1, 3});
    stranger->add_contact({0, receiver->address()});
    stranger->send(0, "from another job");
    stranger.reset();

    const auto sender = on_loopback(1);
    sender->add_contact({0, receiver->address()});
    std::string message(20 << 20, '\0');
    for (std::size_t i = 0; i < message.size(); i++) message[i] = static_cast<char>(i % 251);
    sender->send(0, message);
    ck_assert(next_messages(*receiver) == std::vector{message});
}

UNIT_TEST(channel, loading_ucx_patches_no_code_and_leaves_the_environment) {
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    const auto *code = static_cast<const char *>(dlsym(libc, "munmap"));
    const std::string before(code, 16);
    char **const environment = environ;
    on_loopback(0);
    ck_assert(std::string(code, 16) == before && environ == environment);
}

UNIT_TEST(channel, a_last_message_is_delivered) {
    const auto receiver = on_loopback(0);
    auto sender = on_loopback(1);
    sender->add_contact({0, receiver->address()});
    sender->send(0, "farewell");
    sender.reset();
    ck_assert(next_messages(*receiver).at(0) == "farewell");
}

// LeakSanitizer cannot show this: UCX loses a few bytes when a peer closes early, so its
// allocations are exempt.
UNIT_TEST(channel, closing_gives_back_its_descriptors) {
    const auto descriptors = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    const auto before = descriptors();
    {
        const auto receiver = on_loopback(0);
        const auto sender = on_loopback(1);
        sender->add_contact({0, receiver->address()});
        sender->send(0, "hello");
        next_messages(*receiver);
        ck_assert_int_gt(descriptors(), before);
    }
    ck_assert_int_eq(descriptors(), before);
}

// UCX 1.13 aborts here if its wireup protocol is ever used.
UNIT_TEST(channel, peers_may_close_at_any_moment) {
    std::minstd_rand random(1);
    for (int round = 0; round < 100; round++) {
        std::array channels = {on_loopback(0), on_loopback(1)};
        for (const int node : {0, 1})
            channels.at(node)->add_contact({1 - node, channels.at(1 - node)->address()});
        std::vector<std::jthread> nodes;
        for (const int node : {0, 1})
            nodes.emplace_back([&channel = channels.at(node), node, seed = random()] {
                for (auto left = seed % 4; left > 0; left--) {
                    channel->send(1 - node, std::string(seed % 20'000, 'x'));
                    std::this_thread::sleep_for(Time(seed % 500));
                }
                channel.reset();
            });
    }
}
