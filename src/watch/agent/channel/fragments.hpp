// Messages cross the network in pieces that each bear the job's token, so a stranger's bytes
// never make an agent set memory aside.
#pragma once

#include "watch/agent/messages.hpp"

#include <map>

namespace exeunt::watch::agent {

// With its header it fits one 8 KB segment of UCX's tcp transport.
constexpr std::size_t fragment_payload = 7 << 10;

// The piece of `message` that starts at `offset`.
std::string cut_fragment(const Token &token, int from, std::string_view message,
                         std::size_t offset);

class Assembler {
public:
    // Far more than the nodes that one agent talks to.
    static constexpr std::size_t most_senders = 1024;

    explicit Assembler(const Token &token) : token_(token) {}

    // The message that this piece completes. A message with a gap, or too long, is dropped.
    std::optional<std::string> add(std::string_view piece);

private:
    Token token_;
    std::map<int, std::string> begun_;
};

} // namespace exeunt::watch::agent
