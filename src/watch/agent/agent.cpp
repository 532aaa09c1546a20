#include "watch/agent/agent.hpp"

#include "report/debug_log.hpp"
#include "report/output.hpp"
#include "watch/agent/ending.hpp"
#include "watch/agent/inquiry.hpp"

#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

// A turn that overruns by more than this was stopped or starved, and the excess does not count.
constexpr Time longest_overrun = std::chrono::milliseconds(50);

} // namespace

Agent::Agent(AgentSetup setup)
    : setup_(std::move(setup)), header_(setup_.shm.header()), ranks_(setup_.shm),
      relay_(Tree{header_.layout.nodes}, header_.layout.node, ranks_,
             [this](int node, Body body) { send(node, std::move(body)); }),
      coordinator_(*this, setup_.resolver, setup_.settings), clock_read_(steady_time()) {
    thread_ = start_worker(
        "exeunt-agent", [this] { run(); },
        [this](const char *what) {
            // If the hang was proved and the ranks were told, the job ends in spite of the fault.
            if (header_.ending) end_node(ranks_.pids());
            setup_.on_fault(what);
            header_.agent_pid = 0;
            try {
                hand_over();
            } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): it counts as silent
            }
        });
    header_.agent_pid = getpid();
}

Agent::~Agent() {
    stopping_ = true;
    header_.agent_futex.wake();
    thread_.join();
    if (header_.agent_pid == getpid() && !handed_over_) header_.agent_pid = 0;
    header_.exit_futex.wake();
}

void Agent::greet_neighbours() {
    save_neighbours();
    const int node = header_.layout.node;
    if (setup_.takes_over)
        for (const Contact &contact : setup_.channel->contacts())
            send(contact.node, Contact{node, setup_.channel->address()});
}

void Agent::save_neighbours() {
    const Introduction known{setup_.channel->contacts(), setup_.node_ranks};
    static_cast<void>(setup_.shm.write(setup_.shm.neighbours(), fixed_serial, encode(known)));
}

void Agent::run() {
    if (setup_.channel) greet_neighbours();
    try {
        // The usual end is without an exception, whose memory would come from malloc.
        while (!must_stop()) serve();
    } catch (const Stopped &) { // NOLINT(bugprone-empty-catch): it only cuts a round short
    }
    if (!all_finalizing_ && !header_.all_exiting) hand_over();
}

bool Agent::must_stop() const {
    return (stopping_ || header_.faulted) && !header_.ending;
}

void Agent::serve() {
    const Time due = relay_.status_wanted() || relay_.has_inquiries()
                         ? now_
                         : coordinator_.due(relay_.subtree());
    if (!turn(relay_.leads() ? due : never)) return;
    if (ranks_.told_to_end() && relay_.idle()) end_node(ranks_.pids());
    if (!relay_.leads()) return;
    for (Inquiry &inquiry : relay_.take_inquiries()) {
        relay_.reply(answer_inquiry(*this, claimed_subjects_, std::move(inquiry)));
        pass_on_inquiry();
    }
    if (relay_.status_wanted()) relay_.reply_status(coordinator_.status(relay_.subtree()));
    serve_status();
    coordinator_.step(relay_.subtree());
}

// Sleeps until something happens or `until`, and passes on what did. False if it must stop.
bool Agent::turn(Time until) {
    const Time sleep = std::max(Time(0), std::min({until, next_poll_, relay_due_}) - now_);
    header_.agent_futex.wait(wakes_, sleep);
    wakes_ = header_.agent_futex.count();
    if (must_stop()) return false;
    const Time clock = steady_time();
    now_ += std::min(clock - std::exchange(clock_read_, clock), sleep + longest_overrun);
    take_in();
    relay_due_ = relay_.advance(now_);
    pass_on_inquiry();
    serve_status();
    return true;
}

void Agent::take_messages() {
    for (const std::string &bytes : setup_.channel->receive()) {
        std::optional<Message> message = unseal(header_.token, bytes);
        if (!message) continue;
        if (const auto *contact = std::get_if<Contact>(&message->body)) {
            setup_.channel->add_contact(*contact);
            save_neighbours();
        }
        std::erase_if(closed_since_,
                      [&](const auto &one) { return one.first.node == message->from; });
        relay_.receive(std::move(*message), now_);
    }
}

// A node that answers the ping is alive, whatever closed its connection.
void Agent::find_dead_nodes() {
    for (const SoleRank closed : setup_.liveness->take_closed()) {
        closed_since_.emplace_back(closed, now_);
        send(closed.node, Ping{});
    }
    std::erase_if(closed_since_, [&](const auto &one) {
        const auto [node, rank] = one.first;
        if (now_ - one.second < death_grace) return false;
        report::debug_log("rank ", rank, " has died: its connection has been closed for ",
                          now_ - one.second);
        relay_.receive({node, Handoff{{final_state_of_dead(rank, node)}}}, now_);
        return true;
    });
}

void Agent::take_in() {
    if (setup_.channel) take_messages();

    polled_.news = false;
    if (now_ >= next_poll_) {
        ranks_.find_deaths(now_);
        if (setup_.liveness && !all_finalizing_) find_dead_nodes();
        polled_ = ranks_.poll();
        next_poll_ = now_ + setup_.settings.watch_delay;
    }
    relay_.set_local_state(ranks_.with_events(polled_));

    // Hydra kills the rest of a node when one of its ranks exits, and leaves the other nodes.
    if (!setup_.channel) return;
    if (const std::size_t exited = ranks_.count(Presence::exited); exited > final_states_sent_) {
        final_states_sent_ = exited;
        relay_.send_handoff({ranks_.final_states(), true});
    }
}

void Agent::pass_on_inquiry() {
    const NodeShm &shm = setup_.shm;
    if (const std::uint64_t serial = header_.inquiries; serial != inquiry_taken_) {
        if (auto inquiry = decode<Inquiry>(shm.read(shm.inquiry(), serial).value_or(""))) {
            inquiry_taken_ = serial;
            relay_.inquire(std::move(*inquiry));
        }
    }
    // If the reply does not fit, the rank goes on without it.
    if (const auto reply = relay_.take_reply())
        static_cast<void>(shm.write(shm.inquiry_reply(), reply->serial, encode(*reply)));
}

void Agent::serve_status() {
    if (const std::uint64_t asked = header_.status_asked; asked != status_asked_) {
        status_asked_ = asked;
        relay_.request_status();
    }
    if (const auto json = relay_.take_status()) {
        const NodeShm &shm = setup_.shm;
        if (!shm.write(shm.status(), status_asked_, *json))
            static_cast<void>(shm.write(shm.status(), status_asked_, ""));
        header_.status_futex.wake();
    }
}

// On one node, another rank starts a new agent. On several, the other nodes know only this agent's
// address, so it sends its ranks' final states to a neighbour, which answers for them.
void Agent::hand_over() {
    if (setup_.channel) {
        relay_.send_handoff({ranks_.final_states()});
        return;
    }
    for (RankShm &rank_shm : setup_.shm.rank_shms()) {
        if (header_.faulted || &rank_shm == &setup_.rank_shm ||
            rank_shm.presence != Presence::present)
            continue;
        report::debug_log("rank ", rank_shm.rank.load(),
                          " takes over the agent: this one is stopping");
        header_.agent_host = static_cast<int>(&rank_shm - setup_.shm.rank_shms().data());
        header_.agent_pid = rank_shm.pid.load();
        handed_over_ = true;
        rank_shm.takes_over = true;
        rank_shm.futex.wake();
        return;
    }
}

void Agent::send(int node, Body body) {

    if (setup_.channel)
        setup_.channel->send(node, seal(header_.token, {header_.layout.node, std::move(body)}));
}

Time Agent::cpu_used() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + Time(used.tv_nsec / 1000);
}

std::vector<Answer> Agent::ask(Question question) {
    // The clock is read first, or the time since the last turn would shorten the ranks' deadline.
    if (!turn(now_)) throw Stopped{};
    relay_.ask(std::move(question), now_);
    relay_due_ = now_;
    while (relay_.asking())
        if (!turn(never)) throw Stopped{};
    return relay_.take_result();
}

Snapshot Agent::blank_snapshot() {
    const RunState status = all_finalizing_ ? RunState::unwatched : RunState::unreachable;
    std::vector<int> nodes(header_.layout.ranks);
    for (const NodeRanks &node_entry : setup_.node_ranks)
        for (const RankRun &run : node_entry.ranks)
            for (int i = 0; i < run.count; i++)
                nodes.at(run.first + i * run.step) = node_entry.node;
    Snapshot snapshot(header_.layout.nodes);
    for (const int node : nodes) snapshot.append({.node = node, .run_state = status});
    return snapshot;
}

void Agent::publish(const report::Report &report) {
    report::publish(report);
}

void Agent::end() {
    report::let_launcher_read(); // first, since the ranks then wait only so long for the abort
    ask({.topic = Topic::end, .patience_ms = patience::capture_ms});
    setup_.rank_shm.aborts_job = true;
    setup_.rank_shm.futex.wake();
    end_node(ranks_.pids());
}

} // namespace exeunt::watch::agent
