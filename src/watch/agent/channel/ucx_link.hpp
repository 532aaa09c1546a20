// The way to one other node: an endpoint, made for the first message, and what waits to be sent.
#pragma once

#include "watch/agent/channel/ucx_library.hpp"
#include "watch/agent/messages.hpp"

#include <deque>

namespace exeunt::watch::agent {

constexpr unsigned active_message_id = 0;

// UCX 1.13 aborts the process if a connection fails or closes during its wireup handshake. So a
// link never starts one: it asks for no error handling mode, sends only single segments, and
// hands each over only when the transport can take it.
class UcxLink {
public:
    struct Origin {
        const Ucx &ucx;
        ucp_worker_h worker;
        Token token;
        int node;
    };

    explicit UcxLink(const Origin &origin) : origin_(origin) {}
    UcxLink(const UcxLink &) = delete;
    UcxLink &operator=(const UcxLink &) = delete;

    // If the address has changed, what was waiting for the old one is lost.
    void enqueue(const std::string &address, std::string message);

    // Sends what it can without waiting. Returns whether it did anything.
    bool pump();

    // From now on it is busy until the peer has confirmed what was sent.
    void finish() { confirm_ = endpoint_ != nullptr || !queue_.empty(); }
    [[nodiscard]] bool busy() const { return request_ != nullptr || !queue_.empty() || confirm_; }
    [[nodiscard]] bool has_request() const { return request_ != nullptr; }

private:
    bool step();
    void connect();
    void send_fragment();
    ucs_status_ptr_t send(std::uint32_t flags);
    ucs_status_ptr_t flush();
    void track(ucs_status_ptr_t outcome);
    void disconnect();

    Origin origin_;
    std::string address_;
    ucp_ep_h endpoint_ = nullptr;
    void *request_ = nullptr;
    bool failed_ = false;

    bool moved_ = false; // the endpoint leads to an old address
    bool confirm_ = false;
    std::deque<std::string> queue_;
    std::size_t offset_ = 0; // in the first message
    std::string fragment_;   // UCX may read it until `request_` completes
};

} // namespace exeunt::watch::agent
