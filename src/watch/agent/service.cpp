#include "watch/agent/service.hpp"

#include "report/debug_log.hpp"
#include "watch/agent/agent.hpp"
#include "watch/agent/ending.hpp"
#include "watch/agent/inquiry.hpp"
#include "watch/agent/node/responder.hpp"
#include "watch/agent/tree/introductions.hpp"

#include <algorithm>
#include <climits>
#include <mutex>
#include <sys/random.h>
#include <system_error>
#include <thread>
#include <unistd.h>

namespace exeunt::watch {

namespace {

using namespace agent;
using namespace std::chrono_literals;

// Launchers kill a job, or a node of it, when a rank exits without finalize. So such a rank stays
// for long enough that peers who wait for it are found, unless they are all exiting too.
constexpr Time shortest_linger = 1s;
constexpr Time longest_linger = 3s;
constexpr int delays_to_find_deadlock = 4;
constexpr Time longest_ending = 30s; // from the verdict to the report
constexpr Time final_state_forwarding_time = 50ms;

struct Invitation {
    int pid = 0;
    int descriptor = -1;
};

template <class Plain>
std::span<std::byte> bytes_of(Plain &value) {
    return std::as_writable_bytes(std::span(&value, 1));
}

void say_off(const std::string &where, const char *why) {
    report::publish(report::Notice{report::Severity::note, "watch-off",
                                   "hangs will not be reported" + where + ": " + why});
}

class RankService final : public Service {
public:
    RankService(WatchedRank &subject, Settings settings)
        : subject_(subject), settings_(std::move(settings)) {}
    RankService(const RankService &) = delete;
    RankService &operator=(const RankService &) = delete;
    ~RankService() override;

    bool start(Bootstrap &bootstrap, bool same_release);

    std::span<CallSequence> sequences() override { return rank_shm_->sequences; }
    void hurry() override;
    std::optional<InquiryReply> inquire(const Inquiry &inquiry) override {
        return agent::inquire(*shm_, inquiry);
    }
    void all_finalizing() override;
    void on_exit_without_finalize(bool certain) override;

private:
    void attempt(const std::function<void()> &step);
    void attach(const Token &token, Invitation invitation, const Bootstrap::Layout &layout);
    bool all_succeeded(Bootstrap &bootstrap);
    void adopt_settings_of_rank_0(Bootstrap &bootstrap);
    void open_channel();
    void start_agent(std::vector<NodeRanks> node_ranks, bool takes_over = false);
    void take_over();
    void stop_agent();
    void linger();
    [[nodiscard]] bool may_stop_threads() const;
    void switch_off(const char *why) noexcept;
    OnFault on_fault() {
        return [this](const char *why) { switch_off(why); };
    }

    WatchedRank &subject_;
    Settings settings_;
    int pid_ = getpid();
    std::string failure_;
    std::unique_ptr<NodeShm> shm_;
    RankShm *rank_shm_ = nullptr;
    std::unique_ptr<Channel> channel_; // these two until the agent has them
    std::unique_ptr<Liveness> liveness_;
    std::unique_ptr<Responder> responder_;
    std::mutex agent_lock_; // the responder may start it
    std::unique_ptr<Agent> agent_;
};

// A step that fails must not keep this rank from the collective calls that follow.
void RankService::attempt(const std::function<void()> &step) {
    try {
        if (failure_.empty()) step();
    } catch (const std::exception &failure) {
        failure_ = failure.what();
    }
}

// Collective. Of the ranks that failed, only the lowest prints its reason.
bool RankService::all_succeeded(Bootstrap &bootstrap) {
    const int rank = bootstrap.layout().rank;
    const int first = bootstrap.minimum_in_job(failure_.empty() ? INT_MAX : rank);
    if (first == rank) say_off("", ("rank " + std::to_string(rank) + ": " + failure_).c_str());
    if (!failure_.empty()) report::debug_log("the watch is off: ", failure_);
    return first == INT_MAX;
}

void RankService::adopt_settings_of_rank_0(Bootstrap &bootstrap) {
    std::string bytes = encode(settings_);
    std::size_t size = bytes.size();
    bootstrap.broadcast_in_job(bytes_of(size));
    bytes.resize(size);
    bootstrap.broadcast_in_job(std::as_writable_bytes(std::span(bytes)));
    // The responder is running already, and reads them if it takes over the agent.
    const std::scoped_lock held(agent_lock_);
    Settings own = std::exchange(settings_, decode<Settings>(bytes).value_or(settings_));
    settings_.net_devices = std::move(own.net_devices);
    settings_.report_dir = std::move(own.report_dir);
}

// Up to the sharing of settings, ranks of every release make these calls with these sizes. Any
// difference between releases shows by then: to rank 0, on a node or along an edge of the tree.
bool RankService::start(Bootstrap &bootstrap, bool same_release) {
    if (!same_release) failure_ = "it runs another release of Exeunt than rank 0";
    const Bootstrap::Layout layout = bootstrap.layout();
    const bool leads = layout.local_rank == 0;
    struct {
        Token token;
        Invitation invitation;
    } news;
    attempt([&] {
        if (layout.rank == 0 && getrandom(&news.token, sizeof news.token, 0) != sizeof news.token)
            throw std::system_error(errno, std::generic_category(), "cannot get random bytes");
    });
    if (layout.nodes > 1) bootstrap.broadcast_in_job(bytes_of(news.token));
    attempt([&] {
        if (!leads) return;
        shm_ = NodeShm::create(news.token, layout);
        news.invitation = {pid_, shm_->descriptor()};
    });
    bootstrap.broadcast_in_node(bytes_of(news));
    attempt([&] { attach(news.token, news.invitation, layout); });
    attempt([&] {
        if (leads && layout.nodes > 1) open_channel();
    });
    if (!all_succeeded(bootstrap)) return false;
    std::optional<std::vector<NodeRanks>> node_ranks(std::in_place);
    if (leads && layout.nodes > 1) {
        std::vector<int> ranks;
        for (const RankShm &rank_shm : shm_->rank_shms()) ranks.push_back(rank_shm.rank);
        std::ranges::sort(ranks);
        node_ranks = introduce(bootstrap, *channel_, ranks);
        if (!node_ranks) failure_ = "another node runs another release of Exeunt";
    }
    if (layout.nodes > 1 && !all_succeeded(bootstrap)) return false;

    adopt_settings_of_rank_0(bootstrap);
    if (leads && layout.nodes > 1)
        liveness_ = connect_sole_ranks(bootstrap, news.token, settings_.net_devices);
    if (leads) attempt([&] { start_agent(std::move(node_ranks).value()); });
    return all_succeeded(bootstrap);
}

void RankService::attach(const Token &token, Invitation invitation,
                         const Bootstrap::Layout &layout) {
    if (invitation.descriptor < 0) throw std::runtime_error("its node has no shared memory");
    if (!shm_) shm_ = NodeShm::open(invitation.pid, invitation.descriptor);
    if (shm_->header().token != token || std::ssize(shm_->rank_shms()) != layout.local_ranks)
        throw std::runtime_error("the shared memory found through /proc is another job's");
    rank_shm_ = &shm_->attach_rank(layout.local_rank);
    rank_shm_->rank = layout.rank;
    rank_shm_->pid = pid_;
    responder_ = std::make_unique<Responder>(
        *shm_, *rank_shm_, subject_, [this] { take_over(); }, on_fault());
}

void RankService::open_channel() {
    Header &header = shm_->header();
    channel_ = open_ucx_channel({header.token, header.layout.node, settings_.net_devices,
                                 [&header] { header.agent_futex.wake(); }, on_fault()});
}

void RankService::take_over() {
    Introduction known;
    if (shm_->header().layout.nodes > 1) {
        known = decode<Introduction>(shm_->read(shm_->neighbours(), fixed_serial).value_or(""))
                    .value_or(known);
        open_channel();
        for (const Contact &contact : known.contacts) channel_->add_contact(contact);
    }
    start_agent(std::move(known.node_ranks), true);
}

void RankService::start_agent(std::vector<NodeRanks> node_ranks, bool takes_over) {
    report::debug_log("this rank runs the agent of node ", shm_->header().layout.node);
    const std::scoped_lock held(agent_lock_);
    agent_ = std::make_unique<Agent>(AgentSetup{*shm_, *rank_shm_, subject_.resolver(), settings_,
                                                std::move(channel_), std::move(node_ranks),
                                                on_fault(), takes_over, std::move(liveness_)});
}

void RankService::stop_agent() {
    std::unique_lock held(agent_lock_);
    const std::unique_ptr<Agent> stopping = std::move(agent_);
    held.unlock();
}

// A forked child has none of the watch's threads, and a thread of the watch cannot join itself.
bool RankService::may_stop_threads() const {
    return getpid() == pid_ && !on_worker_thread;
}

RankService::~RankService() {
    if (!may_stop_threads()) {
        static_cast<void>(agent_.release());
        static_cast<void>(responder_.release());
        static_cast<void>(shm_.release());
        return;
    }
    if (responder_) responder_->stop();
    stop_agent();
    channel_.reset();
}

void RankService::hurry() {
    Header &header = shm_->header();
    if (!header.hurry.exchange(true)) header.agent_futex.wake();
}

void RankService::all_finalizing() {
    if (getpid() != pid_) return;
    const std::scoped_lock held(agent_lock_);
    if (agent_) agent_->all_finalizing();
}

void RankService::on_exit_without_finalize(bool certain) try {
    if (!may_stop_threads()) return;
    Header &header = shm_->header();
    if (certain && rank_shm_->presence == Presence::present) {
        flush_output();
        rank_shm_->presence = Presence::lingering;
        header.agent_futex.wake();
        report::debug_log(
            "this rank lingers: it is exiting without finalize, and peers may wait for it");
        linger();
        if (header.all_exiting || header.agent_pid == 0) {
            responder_->stop();
        } else {
            responder_->publish_final_state();
            if (header.layout.nodes > 1) std::this_thread::sleep_for(final_state_forwarding_time);
        }
    }
    if (certain || header.layout.nodes > 1) stop_agent();
    if (certain && header.ending) await_end();
} catch (const std::exception &fault) {
    switch_off(fault.what());
    stop_agent();
}

void RankService::linger() {
    const Header &header = shm_->header();
    const Time deadline =
        steady_time() +
        std::min<Time>(shortest_linger + settings_.watch_delay * delays_to_find_deadlock,
                       longest_linger);
    for (;;) {
        const std::uint32_t wakes = header.exit_futex.count();
        if (header.all_exiting || header.faulted || header.agent_pid == 0) return;
        const Time left = deadline + (header.ending ? longest_ending : 0s) - steady_time();
        if (left <= 0s) return;
        header.exit_futex.wait(wakes, left);
    }
}

void RankService::switch_off(const char *why) noexcept try {
    Header &header = shm_->header();
    report::debug_log("the watch is off on this node: ", why);
    if (header.faulted.exchange(true)) return;
    header.agent_futex.wake();
    header.exit_futex.wake();
    say_off(header.layout.nodes > 1 ? " on node " + std::to_string(header.layout.node) : "", why);
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): there is no memory to say it
}

} // namespace

std::unique_ptr<Service> Service::start(Bootstrap &bootstrap, WatchedRank &subject,
                                        const Settings &settings, bool same_release) {
    auto service = std::make_unique<RankService>(subject, settings);
    if (service->start(bootstrap, same_release)) return service;
    service->all_finalizing(); // every rank is stopping, so there is nobody to hand over to
    return nullptr;
}

} // namespace exeunt::watch
