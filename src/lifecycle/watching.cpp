#include "lifecycle/watching.hpp"

#include "lifecycle/errors/last_error.hpp"
#include "lifecycle/state.hpp"
#include "report/debug_log.hpp"
#include "report/notice.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"
#include "watch/agent/messages.hpp"
#include "watch/capture/capture.hpp"
#include "watch/capture/describe.hpp"
#include "watch/capture/senders.hpp"
#include "watch/capture/threads/thread_pause.hpp"
#include "watch/capture/threads/thread_stack.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::lifecycle {
namespace {

class ThisRank : public watch::WatchedRank {
public:
    void (*abort_engine)(int status) = nullptr;
    watch::agent::Resolver *own_resolver = nullptr;

    watch::RankState capture(const watch::CaptureScope &scope) override {
        return watch::capture_state({exiting, state.initialized() ? job().ranks.get() : 0,
                                     state.sessions() > 0, several_nodes, scope});
    }
    watch::RankDetail describe() override {
        watch::RankDetail detail = watch::describe_rank();
        if (detail.waits.empty() && !exiting) detail.stacks = watch::capture_stacks_outside_mpi();
        if (const std::optional<FailedCall> failed = last_error())
            detail.last_error =
                earlier_error_lines(*failed, "rank " + std::to_string(job().rank) + "'s");
        return detail;
    }

    std::vector<watch::Sent> find_sent(const watch::SenderQuery &query) override {
        return watch::find_sent(query);
    }
    watch::agent::Resolver &resolver() override { return *own_resolver; }

    void abort_job(int status) override {
        state.disown();
        abort_engine(status);
    }

    Relaxed<bool> exiting;
    bool several_nodes = false;
};

struct Watching {
    ThisRank rank;

    std::unique_ptr<watch::Service> service;
    Relaxed<bool> started;
    Relaxed<bool> defers;
};

// Rank 0's first broadcast. Ranks of every release receive it, so its layout never changes. A new
// setting needs no place here: Service::start shares them all, once the releases are known to
// agree.
struct Greeting {
    OnDeadlock on_deadlock;
    OnStall on_stall;
    std::chrono::milliseconds stall;
    std::chrono::milliseconds watch_delay;
    std::uint64_t complaints; // a hash
    std::uint64_t version;    // of the protocol, or 0 if the watch is off
};
static_assert(sizeof(Greeting) == 40);

std::uint64_t own_version() {
    return std::uint64_t{watch::agent::protocol_version()} + 2; // the first release sent 1
}

Greeting greet(watch::Bootstrap &bootstrap) {
    const Settings &own = settings();
    const std::vector<std::string> &complaints = process_settings().complaints;
    std::uint64_t own_complaints = 0;
    for (const std::string &complaint : complaints) own_complaints += hash_text(complaint);
    Greeting first{own.on_deadlock, own.on_stall,   own.stall,
                   own.watch_delay, own_complaints, own.watch ? own_version() : 0};
    bootstrap.broadcast_in_job(std::as_writable_bytes(std::span(&first, 1)));

    static bool complained = false;
    if (!std::exchange(complained, true) && (job().rank == 0 || own_complaints != first.complaints))
        for (const std::string &complaint : complaints)
            report::publish(report::Notice{report::Severity::warning, "setting", complaint});

    return first;
}

} // namespace

void start_watching(watch::Bootstrap &bootstrap, watch::agent::Resolver &resolver,
                    void (*abort_job)(int status)) {
    auto &watching = immortal<Watching>();
    watching.started = true;
    watching.rank.abort_engine = abort_job;
    watching.rank.own_resolver = &resolver;

    const Greeting first = greet(bootstrap);
    if (first.version == 0)
        return report::debug_log("the watch is off: rank 0 has EXEUNT_WATCH=off");
    watch::provide_signal_stack();
    watching.rank.several_nodes = bootstrap.layout().nodes > 1; // a collective, after the greeting
    watching.defers = first.on_deadlock == OnDeadlock::defer;
    watching.service =
        watch::Service::start(bootstrap, watching.rank, settings(), first.version == own_version());
    if (watching.service != nullptr)
        watch::tracker.slots.share_sequences(watching.service->sequences());
}

void stop_watching() {
    auto &watching = immortal<Watching>();
    watching.service.reset();
    watching.started = false;
    watching.defers = false;
}

bool watch_was_started() {
    return immortal<Watching>().started;
}

bool job_defers_frees() {
    return immortal<Watching>().defers;
}

std::optional<watch::agent::InquiryReply> inquire(const watch::agent::Inquiry &inquiry) {
    const auto &service = immortal<Watching>().service;
    return service == nullptr ? std::nullopt : service->inquire(inquiry);
}

void hurry_watch() {
    if (const auto &service = immortal<Watching>().service) service->hurry();
}

void tell_watch_all_are_finalizing() {
    if (const auto &service = immortal<Watching>().service) service->all_finalizing();
}

void tell_watch_of_exit(bool certain) {
    auto &watching = immortal<Watching>();
    watching.rank.exiting = true;
    if (watching.service != nullptr)
        watching.service->on_exit_without_finalize(certain && !job().ranks_may_fail);
}

} // namespace exeunt::lifecycle
