#include "watch/capture/network.hpp"

#include "util/process/proc.hpp"
#include "util/relaxed.hpp"
#include "watch/capture/threads/engine_threads.hpp"

#include <linux/major.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

namespace exeunt::watch {
namespace {

constinit Relaxed<int> channel_events{-1};

// The kernel's TCP states that matter here. <netinet/tcp.h> names them, but lacks the byte counts.
enum TcpState : std::uint8_t { syn_sent = 2, syn_received = 3, listening = 10 };

// UCX keeps a set for each network device inside the worker's.
std::vector<int> channel_descriptors() {
    constexpr std::string_view label = "tfd:";
    std::vector<int> found = {channel_events};
    for (std::size_t next = 0; next < found.size(); next++) {
        const std::string text =
            proc::read_file("/proc/self/fdinfo/" + std::to_string(found[next]));
        for (std::size_t at = 0; (at = text.find(label, at)) != std::string::npos;) {
            at = text.find_first_not_of(' ', at + label.size());
            if (text.find('\n', at) == std::string::npos) break;
            const auto member =
                static_cast<int>(proc::leading_number(std::string_view(text).substr(at)));
            if (std::ranges::count(found, member) == 0) found.push_back(member);
        }
    }
    return found;
}

// Any other may be an RDMA adapter or a GPU, whose queues the kernel does not see.
bool is_terminal_or_memory(dev_t device) {
    const unsigned kind = major(device);
    return kind == MEM_MAJOR || kind == TTY_MAJOR || kind == TTYAUX_MAJOR ||
           kind - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

int socket_option(int socket, int name) {
    int value = -1;
    socklen_t size = sizeof value;
    getsockopt(socket, SOL_SOCKET, name, &value, &size);
    return value;
}

// SIOCOUTQ counts a byte until the other end has acknowledged it, and SIOCINQ from then on.
bool has_queued_bytes(int socket) {
    int out = 0;
    int in = 0;
    return ioctl(socket, SIOCOUTQ, &out) != 0 || ioctl(socket, SIOCINQ, &in) != 0 || out + in > 0;
}

NetworkUse use_of_socket(int socket) {
    const int family = socket_option(socket, SO_DOMAIN);
    if (family == AF_UNIX || family == AF_NETLINK) return {LimitReason::none};
    // An engine that sends datagrams may be waiting to send one again.
    tcp_info tcp{};
    socklen_t size = sizeof tcp;
    if (socket_option(socket, SO_PROTOCOL) != IPPROTO_TCP ||
        getsockopt(socket, IPPROTO_TCP, TCP_INFO, &tcp, &size) != 0 ||
        size <= offsetof(tcp_info, tcpi_bytes_received))
        return {LimitReason::network_unseen};
    // Of a listener, `tcpi_unacked` counts the connections that wait to be accepted.
    const bool busy = tcp.tcpi_state == listening
                          ? tcp.tcpi_unacked > 0
                          : tcp.tcpi_state == syn_sent || tcp.tcpi_state == syn_received ||
                                has_queued_bytes(socket);
    return {busy ? LimitReason::network_busy : LimitReason::none,
            tcp.tcpi_bytes_acked + tcp.tcpi_bytes_received};
}

NetworkUse use_of(int descriptor) {
    struct stat file {};
    // The descriptor that listed the others has gone.
    if (fstat(descriptor, &file) != 0) return {LimitReason::none};
    if (S_ISSOCK(file.st_mode)) return use_of_socket(descriptor);
    const bool is_device = S_ISCHR(file.st_mode) && !is_terminal_or_memory(file.st_rdev);
    return {is_device ? LimitReason::network_unseen : LimitReason::none};
}

} // namespace

NetworkUse network_use(const Modules &modules) {
    const std::vector<int> descriptors = proc::numbered_entries("/proc/self/fd");
    if (descriptors.empty()) return {LimitReason::network_unseen};
    const std::vector<int> ours = channel_descriptors();
    NetworkUse total = {LimitReason::none};
    for (const int descriptor : descriptors) {
        if (std::ranges::count(ours, descriptor) > 0) continue;
        const NetworkUse one = use_of(descriptor);
        if (one.limit != LimitReason::none) return one;
        total.tcp_bytes += one.tcp_bytes;
    }
    // One that runs may have taken a message out of its socket, and not yet acted on it.
    if (!engine_threads_sleep(modules)) total.limit = LimitReason::engine_thread_runs;
    return total;
}

void set_channel_events(int descriptor) {
    channel_events = descriptor;
}

} // namespace exeunt::watch
