// How the agents of different nodes reach each other.
#pragma once

#include "watch/agent/worker.hpp"

namespace exeunt::watch::agent {

class Channel {
public:
    // Gives messages already sent a moment to leave.
    virtual ~Channel() = default;

    [[nodiscard]] virtual std::string address() const = 0;

    // Only notes the address, in place of any earlier one. The first message makes the connection.
    virtual void add_contact(const Contact &contact) = 0;
    [[nodiscard]] virtual std::vector<Contact> contacts() = 0;

    // It never blocks. A message to a node that is gone is lost, silently.
    virtual void send(int node, std::string bytes) = 0;

    // What has arrived since the last call, from channels with the same token.
    virtual std::vector<std::string> receive() = 0;
};

struct ChannelSetup {
    Token token;
    int node = 0;
    std::string devices;              // empty for the default
    std::function<void()> on_arrival; // called on the channel's thread
    OnFault on_fault;
};

// UCX active messages over tcp. Throws std::runtime_error.
std::unique_ptr<Channel> open_ucx_channel(ChannelSetup setup);

} // namespace exeunt::watch::agent
