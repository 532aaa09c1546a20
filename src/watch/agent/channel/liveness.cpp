#include "watch/agent/channel/liveness.hpp"

#include "util/hash.hpp"

#include <algorithm>
#include <climits>
#include <ifaddrs.h>
#include <linux/close_range.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;

constexpr auto reading_interval = 500ms;
// A firewall may drop the attempt. The first limit delays init, and the second finalize.
constexpr auto init_patience = 50ms;
constexpr timeval connect_patience = {0, 250'000};
constexpr int most_connections = 64; // a node has 17 neighbours, and any other is a stranger

std::vector<std::uint32_t> hosts_of(const std::string &devices) {
    ifaddrs *first = nullptr;
    if (getifaddrs(&first) != 0) return {};
    std::vector<std::uint32_t> hosts;
    for (const ifaddrs *one = first; one != nullptr; one = one->ifa_next) {
        const bool is_named =
            ("," + devices + ",").find(std::string(",") + one->ifa_name + ",") != std::string::npos;
        if (one->ifa_addr != nullptr && one->ifa_addr->sa_family == AF_INET &&
            (one->ifa_flags & IFF_UP) != 0 && (is_named || devices == "all"))
            hosts.push_back(reinterpret_cast<const sockaddr_in *>(one->ifa_addr)->sin_addr.s_addr);
    }
    freeifaddrs(first);
    return hosts;
}

std::vector<std::uint32_t> own_hosts(const std::string &devices) {
    if (!devices.empty()) return hosts_of(devices);
    const char *inherited = std::getenv("UCX_NET_DEVICES");
    const std::vector<std::uint32_t> hosts = hosts_of(inherited == nullptr ? "" : inherited);
    return hosts.empty() ? hosts_of("all") : hosts;
}

sockaddr_in address_of(Endpoint endpoint) {
    return {AF_INET, endpoint.port, {endpoint.host}, {}};
}

// Sanitizers and I/O profilers wrap libc, and keep state by a descriptor's number. They would take
// one of this thread's table for the program's, so its sockets bypass libc.
template <class... Arguments>
int in_own_table(long call, Arguments... arguments) {
    return static_cast<int>(syscall(call, arguments...));
}

void send_to(int socket, const void *bytes, std::size_t size, int flags) {
    in_own_table(SYS_sendto, socket, bytes, size, flags | MSG_NOSIGNAL, nullptr, 0);
}

} // namespace

Liveness::Liveness(const Token &token, const std::string &devices, std::size_t expected)
    : token_(token), hosts_(own_hosts(devices)), expected_(expected) {
    thread_ = start_worker(
        "exeunt-liveness", [this] { run(); },
        [this](const char * /*what*/) {
            bid_farewell();
            const std::scoped_lock held(lock_);
            listening_ = true;
            changed_.notify_all();
        });
    std::unique_lock held(lock_);
    changed_.wait(held, [&] { return listening_; });
}

Liveness::~Liveness() {
    {
        const std::scoped_lock held(lock_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

std::uint64_t Liveness::proof_of(SoleRank rank) const {
    return mix(mix(token_.high, rank.node), mix(token_.low, rank.rank));
}

// An address that both nodes have, such as a container bridge's, would lead back to this one. If
// they have all in common, they are on one machine.
void Liveness::connect(const std::vector<Endpoint> &overseer, SoleRank own) {
    if (overseer.empty()) return;
    const auto other = std::ranges::find_if(
        overseer, [&](Endpoint one) { return std::ranges::count(hosts_, one.host) == 0; });
    std::unique_lock held(lock_);
    to_connect_ = {other == overseer.end() ? overseer.front() : *other, own};
    changed_.notify_all();
    changed_.wait_for(held, init_patience, [&] { return !to_connect_; });
}

std::vector<SoleRank> Liveness::take_closed() {
    const std::scoped_lock held(lock_);
    return std::exchange(closed_, {});
}

void Liveness::run() {
    const bool has_own_table = syscall(SYS_close_range, 0, UINT_MAX, CLOSE_RANGE_UNSHARE) == 0;
    if (has_own_table && expected_ > 0) listen();

    std::unique_lock held(lock_);
    listening_ = true;
    changed_.notify_all();
    while (!stopping_) {
        if (const auto wanted = to_connect_; wanted && has_own_table) {
            held.unlock();
            to_overseer_ = in_own_table(SYS_socket, AF_INET, SOCK_STREAM, 0);
            in_own_table(SYS_setsockopt, to_overseer_, SOL_SOCKET, SO_SNDTIMEO, &connect_patience,
                         sizeof(timeval));
            const sockaddr_in address = address_of(wanted->first);
            const Greeting greeting{proof_of(wanted->second), wanted->second};
            if (in_own_table(SYS_connect, to_overseer_, &address, sizeof address) == 0)
                send_to(to_overseer_, &greeting, sizeof greeting, 0);
            held.lock();
        }
        to_connect_.reset();
        changed_.notify_all();
        accept_and_read();
        const auto has_news = [&] { return stopping_ || to_connect_; };
        if (listeners_.empty() && connections_.empty())
            changed_.wait(held, has_news);
        else
            changed_.wait_for(held, reading_interval, has_news);
    }
    bid_farewell();
}

// Before the thread ends, which closes its sockets.
void Liveness::bid_farewell() const {
    if (to_overseer_ >= 0) send_to(to_overseer_, "", 1, MSG_DONTWAIT);
}

void Liveness::listen() {
    for (const std::uint32_t host : hosts_) {
        const int listener = in_own_table(SYS_socket, AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
        sockaddr_in address = address_of({host, 0});
        socklen_t size = sizeof address;
        listeners_.push_back(listener);
        if (in_own_table(SYS_bind, listener, &address, size) == 0 &&
            in_own_table(SYS_listen, listener, most_connections) == 0 &&
            in_own_table(SYS_getsockname, listener, &address, &size) == 0)
            endpoints_.push_back({host, address.sin_port});
    }
}

void Liveness::accept_and_read() {
    for (const int listener : listeners_) {
        while (connections_.size() < most_connections) {
            const int accepted =
                in_own_table(SYS_accept4, listener, nullptr, nullptr, SOCK_NONBLOCK);
            if (accepted < 0) break;
            connections_.push_back({accepted});
        }
    }
    for (Connection &connection : connections_)
        if (!stays_open(connection)) in_own_table(SYS_close, std::exchange(connection.socket, -1));
    std::erase_if(connections_, [](const Connection &one) { return one.socket < 0; });
    if (expected_ == 0)
        for (const int listener : std::exchange(listeners_, {})) in_own_table(SYS_close, listener);
}

// Only an orderly close counts: a firewall may reset a connection that has long been idle.
bool Liveness::stays_open(Connection &connection) {
    Greeting greeting;
    const int size = in_own_table(SYS_recvfrom, connection.socket, &greeting, sizeof greeting, 0,
                                  nullptr, nullptr);
    if (size < 0) return errno == EAGAIN;
    if (connection.from) {
        if (size == 0) closed_.push_back(*connection.from);
        return false;
    }
    if (size != sizeof greeting || greeting.proof != proof_of(greeting.from)) return false;
    connection.from = greeting.from;
    if (expected_ > 0) expected_--;
    return true;
}

} // namespace exeunt::watch::agent
