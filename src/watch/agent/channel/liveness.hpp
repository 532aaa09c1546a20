// Shows that a rank which is alone on its node has died, though no rank is left there to say so.
// It keeps an idle TCP connection to the node that oversees it, and the kernel closes that when
// the process ends. The sockets are in one thread's own table of descriptors, so the program can
// neither close them nor hand them to a child.
#pragma once

#include "watch/agent/worker.hpp"

#include <condition_variable>
#include <mutex>

namespace exeunt::watch::agent {

// An IPv4 address and a port, in network byte order.
struct Endpoint {
    std::uint32_t host = 0;
    std::uint16_t port = 0;
};

struct SoleRank {
    int node = 0;
    int rank = 0;
};

class Liveness {
public:
    // Listens on `devices`, as the channel does, until `expected` ranks have connected. If
    // anything fails, a death only goes unseen.
    Liveness(const Token &token, const std::string &devices, std::size_t expected);
    // Tells the overseer that this is no death.
    ~Liveness();
    Liveness(const Liveness &) = delete;
    Liveness &operator=(const Liveness &) = delete;

    [[nodiscard]] const std::vector<Endpoint> &endpoints() const { return endpoints_; }

    void connect(const std::vector<Endpoint> &overseer, SoleRank own);

    // Those whose connections have closed with no farewell since the last call.
    std::vector<SoleRank> take_closed();

private:
    struct Greeting {
        std::uint64_t proof = 0; // of the token, which is not given away
        SoleRank from;
    };
    struct Connection {
        int socket = -1;
        std::optional<SoleRank> from = {}; // once it has greeted
    };

    void run();
    void bid_farewell() const;
    void listen();
    void accept_and_read();
    bool stays_open(Connection &connection);
    [[nodiscard]] std::uint64_t proof_of(SoleRank rank) const;

    Token token_;
    std::vector<std::uint32_t> hosts_;
    std::size_t expected_;
    std::vector<Endpoint> endpoints_; // written before `listening_` is set
    int to_overseer_ = -1;
    std::vector<int> listeners_;
    std::vector<Connection> connections_;

    std::mutex lock_; // for all below
    std::condition_variable changed_;
    bool listening_ = false;
    bool stopping_ = false;
    std::optional<std::pair<Endpoint, SoleRank>> to_connect_;
    std::vector<SoleRank> closed_;
    WorkerThread thread_;
};

} // namespace exeunt::watch::agent
