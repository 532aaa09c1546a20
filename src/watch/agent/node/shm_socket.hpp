// Passes the node memory to ranks that cannot open it through /proc, because they or their leader
// are in a user or PID namespace of their own.
//
// The leader listens during MPI_Init, on a Unix socket with an abstract name, which ends with the
// process. Each end checks that the other is the same user. The two also swap pidfds, since a
// process id from another namespace cannot tell whether that process has ended.
#pragma once

#include "util/process/descriptor.hpp"
#include "util/process/process_id.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

namespace exeunt::watch::agent {

class ShmSocket {
public:
    // The name is made of the leader's pid and its descriptor of the memory, which all ranks learn
    // through MPI. If it is taken, `memory` gets another number. Failure leaves /proc as the only
    // way in.
    void listen(Descriptor &memory);
    // Answers ranks until `stop` is called, from any thread. Returns at once if it does not listen.
    void serve(const Descriptor &memory);
    void stop();

    // For the other ranks. Throws std::runtime_error.
    Descriptor request(int leader_pid, int leader_descriptor);

    // Nothing unless this process has swapped pidfds with that one.
    [[nodiscard]] std::optional<bool> has_ended(const ProcessId &process) const;

    // Takes no lock, so a forked child may call it.
    void close();

private:
    struct Peer {
        ProcessId id;
        Descriptor pidfd;
    };

    void keep(Peer peer);

    mutable std::mutex lock_;
    Descriptor listener_;
    std::atomic<bool> stopped_ = false;
    std::vector<Peer> peers_;
};

} // namespace exeunt::watch::agent
