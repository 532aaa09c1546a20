// One node's part in the tree: questions go down, answers and subtree states go up. It has no
// thread, clock or transport of its own.
#pragma once

#include "watch/agent/messages.hpp"
#include "watch/agent/tree/tree.hpp"

#include <functional>
#include <map>
#include <set>
#include <utility>

namespace exeunt::watch::agent {

// The ranks of this node.
class LocalRanks {
public:
    virtual ~LocalRanks() = default;
    virtual void pose(const Question &question) = 0;
    virtual bool all_answered() = 0;
    virtual std::vector<Answer> collect() = 0; // one for each rank that was asked
};

class Relay {
public:
    // It may lose a message, and must not block.
    using Send = std::function<void(int node, Body body)>;

    // What each level of the tree adds to the time allowed for an answer.
    static constexpr Time hop_allowance = std::chrono::seconds(1);
    // The deputy's ping interval while ranks wait, and how long the root may leave one unanswered.
    static constexpr Time ping_interval = std::chrono::seconds(2);
    static constexpr Time root_silence = std::chrono::seconds(2);

    Relay(Tree tree, int node, LocalRanks &ranks, Send send);

    void receive(Message message, Time now);

    // Acts on answers and timeouts. Returns when it must next be called, if nothing happens.
    Time advance(Time now);

    // Whether this node's own ranks wait or move. Its events are kept until the next capture.
    void set_local_state(const SubtreeState &local);
    [[nodiscard]] SubtreeState subtree() const;

    // Whether this node runs the rounds: the root does, and the deputy while the root is gone.
    [[nodiscard]] bool leads() const { return node_ == root_node || root_gone_; }

    // Asks the whole subtree. Ranks of nodes that gave no answer are left out of the result.
    void ask(Question question, Time now);
    [[nodiscard]] bool asking() const { return pending_ && pending_->asker == node_; }
    [[nodiscard]] bool idle() const { return !pending_; }
    std::vector<Answer> take_result() { return std::exchange(result_, {}); }

    // A request ends up in `status_wanted` of the node that leads, and the reply in `take_status`.
    void request_status();
    [[nodiscard]] bool status_wanted() const { return !status_requests_.empty(); }
    void reply_status(const std::string &json);
    std::optional<std::string> take_status() { return std::exchange(status_, std::nullopt); }

    // An inquiry goes the same way.
    void inquire(Inquiry inquiry);
    [[nodiscard]] bool has_inquiries() const { return !inquiries_.empty(); }
    std::vector<Inquiry> take_inquiries() { return std::exchange(inquiries_, {}); }
    void reply(InquiryReply reply);
    std::optional<InquiryReply> take_reply() { return std::exchange(reply_, std::nullopt); }

    // Another node answers for these ranks once this one does not.
    void send_handoff(Handoff handoff);

private:
    struct Pending {
        int asker = no_node;
        Question question;
        Time ranks_deadline;
        Time deadline;
        bool ranks_awaited = true;
        std::set<int> awaited = {};
        std::vector<Answer> answers = {}; // that this node gives
        MergedAnswers from_below = {};
    };

    void on(int from, Contact &contact, Time now);
    void on(int from, Question &question, Time now);
    void on(int from, Answers &answers, Time now);
    void on(int from, SubtreeState &subtree, Time now);
    void on(int from, Handoff &handoff, Time now);
    void on(int from, Ping &ping, Time now);
    void on(int from, StatusRequest &request, Time now);
    void on(int from, StatusReply &reply, Time now);
    void on(int from, Inquiry &inquiry, Time now);
    void on(int from, InquiryReply &reply, Time now);

    void begin(int asker, Question question, Time now);
    void pass_down(int node, bool alone);
    void finish();
    void answer_from_final_states();
    template <class Request>
    void pass_up(int from, Request request, std::vector<Request> &at_root);
    // Whether the reply is for this node. If not, it is sent on.
    template <class Reply>
    bool has_arrived(Reply &reply);

    void share_subtree_state();
    Time check_on_root(Time now);

    Tree tree_;
    int node_;
    LocalRanks &ranks_;
    Send send_;
    int above_; // whoever asked last

    std::uint64_t serials_ = 0;
    std::optional<Pending> pending_;
    std::vector<Answer> result_;

    SubtreeState local_;
    SubtreeState shared_;
    std::map<int, SubtreeState> below_;
    std::set<int> silent_; // nodes that left a question unanswered, and have sent nothing since
    std::set<int> gone_;   // nodes whose agents have stopped and sent a Handoff
    std::map<int, std::vector<FinalState>> final_states_;

    bool root_gone_ = false;
    Time root_heard_{0};
    std::optional<Time> pinged_; // the first ping that is still unanswered
    Time next_ping_{0};

    std::vector<StatusRequest> status_requests_;
    std::optional<std::string> status_;
    std::vector<Inquiry> inquiries_;
    std::optional<InquiryReply> reply_;
};

} // namespace exeunt::watch::agent
