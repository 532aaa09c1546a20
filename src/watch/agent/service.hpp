// The watch's threads in one process, and what they need from the rest of Exeunt.
#pragma once

#include "util/settings.hpp"
#include "watch/schema/call_sequence.hpp"
#include "watch/schema/capture_scope.hpp"
#include "watch/schema/rank_state.hpp"
#include "watch/schema/senders.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <span>

namespace exeunt::watch {

// Collective steps for starting the watch, over the engine. Every rank makes the same calls.
class Bootstrap {
public:
    struct Layout {
        int rank = 0;
        int ranks = 1;
        int node = 0; // node 0 holds rank 0
        int nodes = 1;
        int local_rank = 0; // 0 leads its node
        int local_ranks = 1;
    };

    virtual ~Bootstrap() = default;
    [[nodiscard]] virtual Layout layout() const = 0;
    virtual void broadcast_in_job(std::span<std::byte> bytes) = 0;  // from rank 0
    virtual void broadcast_in_node(std::span<std::byte> bytes) = 0; // from the leader
    virtual int minimum_in_job(int value) = 0;
    // Between two node leaders, which both call it.
    virtual std::string exchange(int node, std::string_view bytes) = 0;
};

namespace agent {
class Resolver;
struct Inquiry;
struct InquiryReply;
} // namespace agent

// This rank, as the watch sees it. Called from the watch's threads; none of it calls MPI.
class WatchedRank {
public:
    virtual ~WatchedRank() = default;
    virtual RankState capture(const CaptureScope &scope) = 0; // all but `rank` and `node`
    virtual RankDetail describe() = 0;
    virtual std::vector<Sent> find_sent(const SenderQuery & /*query*/) { return {}; }

    virtual agent::Resolver &resolver() = 0;

    // Ends the whole job through the engine's launcher. It may return, or never.
    virtual void abort_job(int status) = 0;
};

class Service {
public:
    // Collective. Null if the watch cannot run; one rank has then said why, in one line. Rank 0's
    // settings hold for the job, but for `net_devices` and `report_dir`. `same_release` says
    // whether this rank's protocol version is that of rank 0.
    static std::unique_ptr<Service> start(Bootstrap &bootstrap, WatchedRank &subject,
                                          const Settings &settings, bool same_release = true);

    // Stopping waits for no other process. The rank counts as unwatched from then on.
    virtual ~Service() = default;

    // The call sequences for this process's threads. They stay mapped until the process ends.
    virtual std::span<CallSequence> sequences() = 0;

    // A thread waits in the barrier of MPI_Win_free, so a snapshot is due now. Cheap, and never
    // blocks.
    virtual void hurry() = 0;

    // For a rank that has an error to report. It waits for the reply, but not for long.
    virtual std::optional<agent::InquiryReply> inquire(const agent::Inquiry &inquiry) = 0;

    // Every rank has reached MPI_Finalize. From now on a silent node counts as finished, so the
    // destructor need not tell the other nodes, and a healthy job never connects its agents.
    virtual void all_finalizing() {}

    // The process is exiting without finalize, and UCX is about to be unloaded. If `certain`,
    // it will make no further MPI call. A call with false may be followed by one with true.
    virtual void on_exit_without_finalize(bool certain) = 0;
};

} // namespace exeunt::watch
