#include "watch/agent/node/shm_socket.hpp"

#include "report/debug_log.hpp"
#include "util/process/proc.hpp"
#include "util/scope.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <span>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <system_error>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

// In containers, the leaders of jobs that start together may all be process 1.
constexpr int most_names_tried = 256;
// It runs out only if the other end is stopped, and the job then runs unwatched.
constexpr timeval longest_wait = {30, 0};

// Linux wakes a listener that is shut down, but POSIX does not promise that of a sandbox.
constexpr int stop_check_ms = 250;

constexpr std::size_t most_descriptors = 2;

// What each end sends. The leader's descriptors begin with the memory, and each end's last is its
// pidfd, if the kernel has them.
struct Greeting {
    ProcessId sender;
    std::array<Descriptor, most_descriptors> descriptors;
};

Descriptor new_socket() {
    return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
}

template <class Call>
bool with_address(Call call, const Descriptor &socket, int pid, int descriptor) {
    const std::string name = "exeunt-" + std::to_string(pid) + "-" + std::to_string(descriptor);
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    std::ranges::copy(name, &address.sun_path[1]);
    return call(socket.number(), reinterpret_cast<const sockaddr *>(&address),
                offsetof(sockaddr_un, sun_path) + 1 + name.size()) == 0;
}

bool limit_waits(const Descriptor &socket) {
    return std::ranges::all_of(std::array{SO_RCVTIMEO, SO_SNDTIMEO}, [&](int option) {
        return setsockopt(socket.number(), SOL_SOCKET, option, &longest_wait,
                          sizeof longest_wait) == 0;
    });
}

// The kernel gives the peer's id as our user namespace maps it. All users that it does not map
// share the overflow id, which therefore proves nothing.
bool peer_is_same_user(const Descriptor &connection) {
    constexpr uid_t usual_overflow_id = 65534;
    const std::string overflow_id = proc::read_file("/proc/sys/kernel/overflowuid");
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(connection.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid() &&
           peer.uid !=
               (overflow_id.empty() ? usual_overflow_id : proc::leading_number(overflow_id));
}

// The buffers of one message.
struct Parts {
    std::array<std::uint64_t, 2> sender{}; // a ProcessId, with no padding
    iovec data = {sender.data(), sizeof sender};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
    msghdr message = {nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

bool send_greeting(const Descriptor &connection, std::vector<int> descriptors) {
    const ProcessId self = own_process_id();
    const Descriptor pidfd(static_cast<int>(syscall(SYS_pidfd_open, self.pid, 0)));
    if (pidfd) descriptors.push_back(pidfd.number());
    const auto bytes = std::as_bytes(std::span(descriptors));

    Parts parts;
    parts.sender = {self.pid_namespace, static_cast<std::uint64_t>(self.pid)};
    cmsghdr *rights = CMSG_FIRSTHDR(&parts.message);
    rights->cmsg_len = CMSG_LEN(bytes.size());
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::ranges::copy(bytes, reinterpret_cast<std::byte *>(CMSG_DATA(rights)));
    parts.message.msg_controllen = bytes.empty() ? 0 : CMSG_SPACE(bytes.size());
    return TEMP_FAILURE_RETRY(sendmsg(connection.number(), &parts.message, MSG_NOSIGNAL)) > 0;
}

// It is empty on failure.
Greeting receive_greeting(const Descriptor &connection) {
    Parts parts;
    Greeting greeting;
    if (TEMP_FAILURE_RETRY(recvmsg(connection.number(), &parts.message, MSG_CMSG_CLOEXEC)) <= 0)
        return greeting;
    greeting.sender = {parts.sender[0], static_cast<int>(parts.sender[1])};
    const cmsghdr *rights = CMSG_FIRSTHDR(&parts.message);
    if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return greeting;
    std::array<int, most_descriptors> numbers = {-1, -1};
    std::memcpy(numbers.data(), CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
    greeting.descriptors = {Descriptor(numbers[0]), Descriptor(numbers[1])};
    return greeting;
}

} // namespace

void ShmSocket::listen(Descriptor &memory) {
    Descriptor listener = new_socket();
    for (int tries = 1; !with_address(bind, listener, getpid(), memory.number()); tries++) {
        const bool goes_on = errno == EADDRINUSE && tries < most_names_tried;
        Descriptor next(goes_on ? fcntl(memory.number(), F_DUPFD_CLOEXEC, memory.number() + 1)
                                : -1);
        if (!next) return report::debug_log("the node memory has no socket, so ranks need /proc");
        memory = std::move(next);
    }
    if (::listen(listener.number(), SOMAXCONN) == 0) listener_ = std::move(listener);
}

void ShmSocket::serve(const Descriptor &memory) {
    // Closing it also turns away those that are still in its queue.
    const ScopeExit closing([this] {
        const std::scoped_lock held(lock_);
        listener_.close();
    });
    while (listener_ && !stopped_) {
        pollfd asking = {listener_.number(), POLLIN, 0};
        if (poll(&asking, 1, stop_check_ms) <= 0) continue;
        const Descriptor connection(static_cast<int>(
            TEMP_FAILURE_RETRY(accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC))));
        if (!connection) return;
        if (!peer_is_same_user(connection) || !limit_waits(connection)) continue;
        Greeting greeting = receive_greeting(connection);
        keep({greeting.sender, std::move(greeting.descriptors[0])});
        send_greeting(connection, {memory.number()});
    }
}

void ShmSocket::stop() {
    stopped_ = true;
    const std::scoped_lock held(lock_);
    if (listener_) shutdown(listener_.number(), SHUT_RDWR);
}

Descriptor ShmSocket::request(int leader_pid, int leader_descriptor) {
    const std::string failure = "cannot reach its node's shared memory through /proc or a socket";
    const Descriptor connection = new_socket();
    if (!connection || !limit_waits(connection))
        throw std::system_error(errno, std::generic_category(), failure);
    while (!with_address(connect, connection, leader_pid, leader_descriptor))
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), failure);
    if (!peer_is_same_user(connection))
        throw std::runtime_error(failure + ": the node's first rank is not known as the same user");
    Greeting greeting = send_greeting(connection, {}) ? receive_greeting(connection) : Greeting{};
    if (!greeting.descriptors[0])
        throw std::runtime_error(failure + ": the node's first rank did not pass it");
    keep({greeting.sender, std::move(greeting.descriptors[1])});
    return std::move(greeting.descriptors[0]);
}

// The leader of a large node must leave the program enough descriptors.
void ShmSocket::keep(Peer peer) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (!peer.pidfd || static_cast<rlim_t>(peer.pidfd.number()) >= limit.rlim_cur / 2) return;
    const std::scoped_lock held(lock_);
    peers_.push_back(std::move(peer));
}

std::optional<bool> ShmSocket::has_ended(const ProcessId &process) const {
    const std::scoped_lock held(lock_);
    const auto peer = std::ranges::find(peers_, process, &Peer::id);
    if (peer == peers_.end() || !peer->pidfd) return std::nullopt;
    pollfd ended = {peer->pidfd.number(), POLLIN, 0};
    return poll(&ended, 1, 0) > 0 && (ended.revents & POLLIN) != 0;
}

void ShmSocket::close() {
    listener_.close();
    for (Peer &peer : peers_) peer.pidfd.close();
}

} // namespace exeunt::watch::agent
