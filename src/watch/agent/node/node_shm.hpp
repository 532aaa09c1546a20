// The memory that the ranks of one node share. It is a memfd, so it has no name in any file
// system and ends with the last process that holds it, however that process ends.
#pragma once

#include "watch/agent/messages.hpp"
#include "watch/agent/node/process_lock.hpp"
#include "watch/agent/node/shm_socket.hpp"

#include <array>
#include <sys/types.h>

namespace exeunt::watch::agent {

constexpr std::size_t sequences_per_rank = 64;
constexpr std::string_view shm_name = "exeunt-board";

// The serial of a mailbox whose contents answer no question.
constexpr std::uint64_t fixed_serial = 1;

// A futex that works between processes.
struct Futex {
    std::atomic<std::uint32_t> wakes;

    [[nodiscard]] std::uint32_t count() const { return wakes.load(); }
    void wake();
    // Returns early if the count is not `seen`.
    void wait(std::uint32_t seen, Time longest) const;
};

// Says what a mailbox holds: the size of a message, and the serial of the question that it is for.
struct Label {
    SeqLock<> lock; // its count is twice the serial
    std::atomic<std::uint64_t> size;

    // Zero while the mailbox is being written.
    [[nodiscard]] std::uint64_t serial() const {
        const std::uint64_t count = lock.begin_read();
        return SeqLock<>::is_stable(count) ? count / 2 : 0;
    }
};

enum class Presence : std::uint32_t {
    absent, // not yet started, or finalized
    present,
    lingering, // it is exiting without finalize, and still answers
    exited,    // its mailbox holds its FinalState
    vanished,  // its threads are gone, by death or by exec
    dead,      // its process is gone, and the launcher has let the job go on
};

struct RankShm {
    std::array<CallSequence, sequences_per_rank> sequences;
    std::atomic<Presence> presence;
    std::atomic<int> rank;
    std::atomic<int> pid; // in the rank's own namespace
    std::atomic<std::uint64_t> pid_namespace;
    Futex futex;
    std::atomic<std::uint64_t> asked; // the serial of a question for this rank
    std::atomic<std::uint32_t> capture_ms;
    std::atomic<bool> takes_over; // it is to run the agent
    std::atomic<bool> aborts_job; // its agent has made the report
    Label answer;
    Label modules;
    ProcessLock process_lock; // held by its responder
    std::atomic<std::uint64_t> start_time;

    [[nodiscard]] ProcessId process() const { return {pid_namespace, pid}; }
};

struct alignas(RankShm) Header {
    std::uint64_t format;
    Token token;
    Bootstrap::Layout layout; // the leader's
    std::int64_t started;     // seconds since boot
    std::uint64_t mailbox_size;

    std::atomic<int> agent_pid;  // 0 while no agent runs
    std::atomic<int> agent_host; // the local rank that runs it, since several may have that pid
    Futex agent_futex;
    std::atomic<bool> hurry;
    std::atomic<bool> all_exiting;     // every rank of the job is exiting
    std::atomic<bool> ending;          // the watch is ending the job
    std::atomic<bool> faulted;         // the watch is off on this node
    std::atomic<bool> catches_sigterm; // the job stands still
    Futex exit_futex;                  // wakes exiting ranks when one of those four changes
    std::atomic<bool> terminating;     // a rank has caught SIGTERM
    Label question;
    Label neighbours; // an Introduction, for a rank that takes over from an agent that died

    std::atomic<std::uint64_t> status_asked;
    Futex status_futex;
    Label status;

    std::array<std::atomic<std::uint64_t>, 8> subjects; // of the first inquiries on this node
    std::atomic<bool> inquiring;                        // a rank has the two mailboxes below
    std::atomic<std::uint64_t> inquiries;               // their last serial
    Label inquiry;
    Label inquiry_reply;

    // The leader's BatchJob, for `exeunt status`. Each part ends with a null.
    std::array<char, 32> batch_id, batch_step, batch_array_task;
};

// Mailboxes lie past the mapping and are read and written with system calls. So they take no
// address space, and a lack of memory is an error rather than a SIGBUS.
class NodeShm {
public:
    struct Mailbox {
        Label &label;
        std::size_t index;
    };

    static bool is_node_shm(int pid, int descriptor);

    // Both throw std::runtime_error. `pid` and `descriptor` are those of a process that holds it.
    static std::unique_ptr<NodeShm> create(const Token &token, const Bootstrap::Layout &layout);
    static std::unique_ptr<NodeShm> open(int pid, int descriptor);

    NodeShm(const NodeShm &) = delete;
    NodeShm &operator=(const NodeShm &) = delete;
    ~NodeShm();

    // The call sequences of this rank stay valid until the process ends. In a forked child, and
    // once the node memory is destroyed, they are a private copy.
    RankShm &attach_rank(int local_rank);

    [[nodiscard]] Header &header() const { return *static_cast<Header *>(memory_); }
    [[nodiscard]] std::span<RankShm> rank_shms() const;
    [[nodiscard]] int descriptor() const { return descriptor_.number(); }
    // Of the rank that is attached.
    [[nodiscard]] int local_rank() const {
        return static_cast<int>(own_rank_ - rank_shms().data());
    }
    [[nodiscard]] RankShm &agent_host() const;

    // In the process that created it, this passes the memory to ranks in other namespaces, until
    // the socket is stopped.
    void serve_socket() { socket_.serve(descriptor_); }
    [[nodiscard]] ShmSocket &socket() { return socket_; }

    [[nodiscard]] Mailbox question() const { return {header().question, 0}; }
    [[nodiscard]] Mailbox neighbours() const { return {header().neighbours, 1}; }
    [[nodiscard]] Mailbox answer(RankShm &rank_shm) const {
        return {rank_shm.answer, first_mailbox(rank_shm)};
    }
    [[nodiscard]] Mailbox modules(RankShm &rank_shm) const {
        return {rank_shm.modules, first_mailbox(rank_shm) + 1};
    }
    [[nodiscard]] Mailbox status() const {
        return {header().status, mailbox_count(rank_count_) - 1};
    }
    [[nodiscard]] Mailbox inquiry() const {
        return {header().inquiry, mailbox_count(rank_count_) - 3};
    }
    [[nodiscard]] Mailbox inquiry_reply() const {
        return {header().inquiry_reply, mailbox_count(rank_count_) - 2};
    }

    // False if it does not fit or there is no memory.
    [[nodiscard]] bool write(const Mailbox &mailbox, std::uint64_t serial,
                             std::string_view bytes) const;
    // Nothing unless the mailbox holds that serial.
    [[nodiscard]] std::optional<std::string> read(const Mailbox &mailbox,
                                                  std::uint64_t serial) const;

private:
    NodeShm() = default;
    static constexpr std::size_t mailbox_count(std::size_t ranks) { return 2 * ranks + 5; }
    [[nodiscard]] std::size_t first_mailbox(const RankShm &rank_shm) const;
    void map(std::size_t rank_count);
    void detach();

    [[nodiscard]] off_t offset(const Mailbox &mailbox) const;

    Descriptor descriptor_;
    ShmSocket socket_;
    void *memory_ = nullptr;
    std::size_t rank_count_ = 0;
    RankShm *own_rank_ = nullptr;
};

std::int64_t seconds_since_boot();

} // namespace exeunt::watch::agent
