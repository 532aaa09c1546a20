#include "watch/agent/tree/relay.hpp"
#include "report/debug_log.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

constexpr std::size_t most_requests = 64; // the rest time out
constexpr std::size_t longest_path = 64;  // deeper than any tree

void add_events(SubtreeState &to, const SubtreeState &from) {
    to.news |= from.news;
    to.hurry |= from.hurry;
    to.exiting |= from.exiting;
}

void clear_events(SubtreeState &subtree) {
    subtree = {
        .waiting = subtree.waiting, .moving = subtree.moving, .terminating = subtree.terminating};
}

} // namespace

Relay::Relay(Tree tree, int node, LocalRanks &ranks, Send send)
    : tree_(tree), node_(node), ranks_(ranks), send_(std::move(send)), above_(tree.parent(node)) {
    for (const int child : tree_.children(node_)) below_[child] = {};
}

void Relay::receive(Message message, Time now) {
    const int from = message.from;
    if (!tree_.oversees(from, node_) && !tree_.oversees(node_, from)) return;
    silent_.erase(from);
    if (from == root_node) {
        root_gone_ = false;
        root_heard_ = now;
        pinged_.reset();
    }
    std::visit([&](auto &body) { on(from, body, now); }, message.body);
}

Time Relay::advance(Time now) {
    if (pending_ && pending_->ranks_awaited &&
        (ranks_.all_answered() || now >= pending_->ranks_deadline)) {
        pending_->ranks_awaited = false;
        std::ranges::move(ranks_.collect(), std::back_inserter(pending_->answers));
    }
    if (pending_ && !pending_->ranks_awaited &&
        (pending_->awaited.empty() || now >= pending_->deadline))
        finish();
    share_subtree_state();
    const Time next = check_on_root(now);
    if (!pending_) return next;
    return std::min(next, pending_->ranks_awaited ? pending_->ranks_deadline : pending_->deadline);
}

void Relay::ask(Question question, Time now) {
    EXEUNT_ASSERT(!asking() && std::ranges::is_sorted(question.ranks));
    question.serial = ++serials_ << 1 | static_cast<unsigned>(node_ == deputy_node);
    begin(node_, std::move(question), now);
}

// That node has a new agent, which knows nothing of this one's subtree state.
void Relay::on(int from, Contact & /*contact*/, Time /*now*/) {
    if (from == above_) shared_ = {};
}

void Relay::on(int from, Question &question, Time now) {
    if (from > node_) return;
    // A new node above knows nothing of this one's subtree state.
    if (std::exchange(above_, from) != from) shared_ = {};
    begin(from, std::move(question), now);
}

// A new question replaces one that is still open, whose asker then gets no answer.
void Relay::begin(int asker, Question question, Time now) {
    if (question.topic == Topic::capture) {
        clear_events(local_);
        clear_events(shared_);
        for (auto &[node, subtree] : below_) clear_events(subtree);
    }
    const bool alone = question.alone;
    const Time ranks_deadline = now + std::chrono::milliseconds(question.patience_ms);
    pending_ = Pending{asker, std::move(question), ranks_deadline,
                       ranks_deadline + hop_allowance * tree_.height(node_)};
    for (const int child : alone ? std::vector<int>() : tree_.children(node_)) {
        const bool bypassed = silent_.contains(child) || gone_.contains(child);
        pass_down(child, bypassed);
        for (const int grandchild : tree_.children(child))
            bypassed ? pass_down(grandchild, false) : void(below_.erase(grandchild));
    }
    ranks_.pose(pending_->question);
}

// A silent node is asked but not waited for. Its late answer shows that it is back.
void Relay::pass_down(int node, bool alone) {
    if (gone_.contains(node)) return;
    if (!silent_.contains(node)) pending_->awaited.insert(node);
    below_.try_emplace(node);
    Question question = pending_->question;
    question.alone = alone;
    send_(node, std::move(question));
}

void Relay::on(int from, Answers &answers, Time /*now*/) {
    if (!pending_ || answers.serial != pending_->question.serial) return;
    if (pending_->awaited.erase(from) != 0) pending_->from_below.add(std::move(answers.answers));
}

void Relay::finish() {
    for (const int node : pending_->awaited)
        report::debug_log("node ", node, " is unreachable: it gave no answer in time");
    silent_.merge(pending_->awaited);
    answer_from_final_states();
    MergedAnswers &merged = pending_->from_below;
    if (asking()) {
        result_ = merged.expand(longest_message);
        std::ranges::move(pending_->answers, std::back_inserter(result_));
    } else {
        merged.add(std::move(pending_->answers));
        send_(pending_->asker, Answers{pending_->question.serial, std::move(merged)});
    }
    pending_.reset();
}

void Relay::answer_from_final_states() {
    const Question &question = pending_->question;
    for (const auto &[node, final_states] : final_states_) {
        const bool absent =
            node == root_node ? root_gone_ : gone_.contains(node) || silent_.contains(node);
        if (!absent) continue;
        for (const FinalState &final_state : final_states) {
            if (!question.ranks.empty() &&
                !std::ranges::binary_search(question.ranks, final_state.rank))
                continue;
            pending_->answers.push_back(
                {final_state.rank, final_state.node, final_state.answer_to(question.topic)});
        }
    }
}

void Relay::set_local_state(const SubtreeState &local) {
    local_.waiting = local.waiting;
    local_.moving = local.moving;
    local_.terminating = local.terminating;
    add_events(local_, local);
}

SubtreeState Relay::subtree() const {
    SubtreeState all = local_;
    for (const auto &[node, subtree] : below_) {
        add_events(all, subtree);
        if (gone_.contains(node)) continue;
        all.waiting |= subtree.waiting;
        all.terminating |= subtree.terminating && !silent_.contains(node);
        all.moving |= subtree.moving && !silent_.contains(node);
    }
    return all;
}

void Relay::share_subtree_state() {
    const SubtreeState current = subtree();
    if (node_ != root_node && current != std::exchange(shared_, current)) send_(above_, current);
}

void Relay::on(int from, SubtreeState &subtree, Time /*now*/) {
    if (from > node_) below_[from] = subtree;
}

void Relay::send_handoff(Handoff handoff) {
    for (const int node : gone_)
        std::ranges::copy(final_states_[node], std::back_inserter(handoff.final_states));
    const int heir = node_ == root_node ? deputy_node : above_;
    if (heir < tree_.nodes && !gone_.contains(heir)) send_(heir, std::move(handoff));
}

void Relay::on(int from, Handoff &handoff, Time /*now*/) {
    final_states_[from] = std::move(handoff.final_states);
    if (handoff.in_case) return;
    report::debug_log("this node answers for node ", from, ": its agent has stopped");
    gone_.insert(from);
    if (pending_) pending_->awaited.erase(from);
    if (from == root_node) root_gone_ = node_ == deputy_node;
    // This starts a snapshot, whose question tells that node's children where to send from now on.
    local_.exiting = true;
}

// The deputy pings the root only while ranks wait, so a job that moves sends nothing.
Time Relay::check_on_root(Time now) {
    if (node_ != deputy_node || gone_.contains(root_node)) return never;
    if (!subtree().waiting && !pinged_) return never;
    if (!pinged_) next_ping_ = std::max(next_ping_, root_heard_ + ping_interval);
    if (now >= next_ping_) {
        send_(root_node, Ping{});
        pinged_ = pinged_.value_or(now);
        next_ping_ = now + ping_interval;
    }
    if (pinged_ && now >= *pinged_ + root_silence && !std::exchange(root_gone_, true))
        report::debug_log("the deputy leads: the root has answered no ping for ", root_silence);
    return next_ping_;
}

void Relay::on(int from, Ping &ping, Time /*now*/) {
    if (ping.echo) return;
    send_(from, Ping{.echo = true});
    // A ping means that ranks wait, which the root must learn even if that message was lost.
    if (from > node_) below_[from].waiting = true;
}

template <class Request>
void Relay::pass_up(int from, Request request, std::vector<Request> &at_root) {
    if (from < node_ || request.path.size() >= longest_path) return;
    if (from != node_) request.path.push_back(from);
    if (!leads())
        send_(above_, std::move(request));
    else if (at_root.size() < most_requests)
        at_root.push_back(std::move(request));
}

template <class Reply>
bool Relay::has_arrived(Reply &reply) {
    if (reply.path.empty()) return true;
    const int next = reply.path.back();
    reply.path.pop_back();
    if (tree_.oversees(node_, next)) send_(next, reply);
    return false;
}

void Relay::request_status() {
    pass_up(node_, StatusRequest{}, status_requests_);
}

void Relay::on(int from, StatusRequest &request, Time /*now*/) {
    pass_up(from, std::move(request), status_requests_);
}

void Relay::reply_status(const std::string &json) {
    for (StatusRequest &request : std::exchange(status_requests_, {}))
        if (StatusReply reply{std::move(request.path), json}; has_arrived(reply)) status_ = json;
}

void Relay::on(int from, StatusReply &reply, Time /*now*/) {
    if (from < node_ && has_arrived(reply)) status_ = std::move(reply.json);
}

void Relay::inquire(Inquiry inquiry) {
    pass_up(node_, std::move(inquiry), inquiries_);
}

void Relay::on(int from, Inquiry &inquiry, Time /*now*/) {
    pass_up(from, std::move(inquiry), inquiries_);
}

void Relay::reply(InquiryReply reply) {
    if (has_arrived(reply)) reply_ = std::move(reply);
}

void Relay::on(int from, InquiryReply &reply, Time /*now*/) {
    if (from < node_) this->reply(std::move(reply));
}

} // namespace exeunt::watch::agent
