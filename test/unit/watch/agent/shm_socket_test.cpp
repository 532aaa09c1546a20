#include "watch/agent/node/shm_socket.hpp"

#include "watch/agent/node/dead_ranks.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "unit.hpp"

using namespace exeunt;
using namespace exeunt::watch::agent;

namespace {

std::unique_ptr<NodeShm> new_shm() {
    return NodeShm::create({1, 2}, {.ranks = 2, .local_ranks = 2});
}

// Runs `client` in a child while the memory is served. The child's id is returned once it has
// succeeded and ended.
int serve_child(NodeShm &shm, const std::function<bool(int leader)> &client) {
    const int leader = getpid();
    const pid_t child = fork();
    if (child == 0) _exit(client(leader) ? 0 : 1);
    std::thread server([&] { shm.serve_socket(); });
    int status = -1;
    waitpid(child, &status, 0);
    shm.socket().stop();
    server.join();
    ck_assert_int_eq(status, 0);
    return child;
}

bool is_refused(int leader, int descriptor) try {
    ShmSocket().request(leader, descriptor);
    return false;
} catch (const std::runtime_error &) {
    return true;
}

} // namespace

UNIT_TEST(shm_socket, passes_the_memory_and_tells_who_has_ended) {
    const auto shm = new_shm();
    const int child = serve_child(*shm, [&](int leader) {
        ShmSocket socket;
        const Descriptor memory = socket.request(leader, shm->descriptor());
        return NodeShm::is_node_shm(getpid(), memory.number()) &&
               socket.has_ended({own_process_id().pid_namespace, leader}) == false;
    });
    ck_assert(shm->socket().has_ended({own_process_id().pid_namespace, child}) == true);
    ck_assert(is_refused(getpid(), shm->descriptor()));
}

// The client is a bare one, since ours would refuse the leader first.
UNIT_TEST(shm_socket, gives_another_user_nothing) {
    constexpr uid_t other_user = 12345;
    const auto shm = new_shm();
    serve_child(*shm, [&](int leader) {
        if (setuid(other_user) != 0) return true; // only root can play two users
        const std::string name =
            "exeunt-" + std::to_string(leader) + "-" + std::to_string(shm->descriptor());
        sockaddr_un address{AF_UNIX, {}};
        name.copy(&address.sun_path[1], name.size());
        const int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);
        if (connect(connection, reinterpret_cast<sockaddr *>(&address),
                    offsetof(sockaddr_un, sun_path) + 1 + name.size()) != 0)
            return false;
        std::array<char, 16> bytes{};
        send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        return recv(connection, bytes.data(), bytes.size(), 0) <= 0 &&
               is_refused(leader, shm->descriptor());
    });
}

UNIT_TEST(shm_socket, leaders_with_one_pid_and_descriptor_get_two_names) {
    Descriptor memory(dup(STDERR_FILENO));
    ShmSocket first;
    ShmSocket second;
    first.listen(memory);
    const int taken = memory.number();
    second.listen(memory);
    ck_assert(memory && memory.number() != taken);
}

UNIT_TEST(shm_socket, a_pid_of_another_namespace_is_never_taken_for_dead) {
    const auto shm = new_shm();
    RankShm &rank_shm = shm->attach_rank(1);
    rank_shm.pid = INT32_MAX;
    ck_assert(process_has_ended(*shm, rank_shm));
    rank_shm.pid_namespace++;
    ck_assert(!process_has_ended(*shm, rank_shm));
}
