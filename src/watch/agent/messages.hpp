// What agents say to each other and to their ranks.
#pragma once

#include "watch/agent/service.hpp"
#include "watch/agent/tree/merged_answers.hpp"
#include "watch/schema/wire.hpp"

#include <chrono>
#include <optional>
#include <utility>
#include <variant>

namespace exeunt::watch::agent {

using wire::decode;
using wire::encode;

// Ranks whose versions differ cannot be watched together. It covers all that is sent.
std::uint32_t protocol_version();

// On an agent's clock, this leaves out time for which the process was stopped: see Agent::turn.
using Time = std::chrono::microseconds;
constexpr Time never = Time::max();

// A death counts only after this long. By then a launcher that ends such jobs has done so, with
// its own exit status, and what the rank sent last has arrived.
constexpr Time death_grace = std::chrono::seconds(3);

constexpr std::size_t longest_answer = std::size_t{16} << 20; // of one rank
constexpr std::size_t longest_message = std::size_t{1} << 30; // between agents

enum class Topic : std::uint8_t {
    capture,         // answered with a RankState, for the CaptureScope in its payload
    describe,        // with a RankDetail
    senders,         // with what find_sent gives for the SenderQuery in its payload
    resolve,         // by the rank's Resolver; the rest are only acknowledged
    flush,           // the job is about to end: write out what is buffered
    end,             // the report is out
    all_exiting,     // every rank is exiting, so none need linger
    catch_sigterm,   // the job stands still: see SigtermHandler
    release_sigterm, // it has moved, or has said its last words
};

// It goes down the tree from the root, and Answers come back.
struct Question {
    std::uint64_t serial = 0;
    Topic topic = Topic::capture;
    std::uint32_t patience_ms = 0; // for a rank's answer
    std::vector<int> ranks = {};   // ascending; empty for all
    std::string payload = {};      // of a capture, senders and resolve
    bool alone = false;            // do not pass it on: the asker asks this node's children itself
};

struct Answers {
    std::uint64_t serial = 0;
    MergedAnswers answers = {};
};

// Whether the ranks of a subtree wait or move. A node sends it to its parent when it changes.
struct SubtreeState {
    bool waiting = false;     // a rank has sat in one call for the watch delay
    bool moving = true;       // a rank has not
    bool terminating = false; // a rank has caught SIGTERM, and waits for Topic::release_sigterm
    // These three stay set until the next capture.
    bool news = false;    // another rank has begun to wait
    bool hurry = false;   // a rank waits in the barrier of MPI_Win_free
    bool exiting = false; // a rank is exiting without finalize

    bool operator==(const SubtreeState &) const = default;
};

// The last answers of a rank that exited without finalize. Both are empty for any other.
struct FinalState {
    int rank = 0;
    int node = 0;
    std::string capture = {};
    std::string description = {};

    [[nodiscard]] std::string answer_to(Topic topic) const {
        if (topic == Topic::capture) return capture;
        return topic == Topic::describe ? description : std::string();
    }
};

FinalState final_state_of_dead(int rank, int node);

// An agent that stops sends this, so that another can answer for its ranks.
struct Handoff {
    std::vector<FinalState> final_states = {};
    bool in_case =
        false; // the sender still runs, but a rank has exited and Hydra may kill the node
};

// The deputy sends this to learn whether the root is alive, and the root echoes it.
struct Ping {
    bool echo = false;
};

// From `exeunt status` on some node to the root, and back along the same path.
struct StatusRequest {
    std::vector<int> path = {};
};

struct StatusReply {
    std::vector<int> path = {};
    std::string json = {};
};

// How to reach a node's agent. Leaders exchange these over the engine when the watch starts, and
// an agent that takes over sends its own.
struct Contact {
    int node = 0;
    std::string address = {};
};

// From a rank that has an error to report. It and its reply travel like those of a status.
struct Inquiry {
    std::vector<int> path = {};
    std::uint64_t serial = 0;    // on the rank's node
    std::uint64_t subject = 0;   // only the first inquiry with each is served; 0 for none
    std::vector<int> ranks = {}; // these three make a Question, unless `query` is empty
    std::uint32_t patience_ms = 0;
    std::string query = {};
    bool only_looks = false; // whether a rank of this node has claimed the subject
};
struct InquiryReply {
    std::vector<int> path = {};
    std::uint64_t serial = 0;
    bool is_first = false;
    std::vector<Answer> answers = {};
};

using Body = std::variant<Contact, Question, Answers, SubtreeState, Handoff, Ping, StatusRequest,
                          StatusReply, Inquiry, InquiryReply>;

struct Message {
    int from = 0; // a node
    Body body;
};

// Random, and known only to the ranks of one job.
struct Token {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    bool operator==(const Token &) const = default;
};

// A piece of a sealed message: see fragments.hpp.
struct Fragment {
    Token token;
    int from = 0;
    std::uint64_t offset = 0;
    bool last = false;
    std::string bytes = {};
};

struct RankRun {
    int first = 0;
    int step = 1;
    int count = 1;
};

// What the root must know of a node that may later give no answer.
struct NodeRanks {
    int node = 0;
    std::vector<RankRun> ranks = {};
};

struct Introduction {
    std::vector<Contact> contacts = {};
    std::vector<NodeRanks> node_ranks = {};
};

// Encodes the message with the token in front.
std::string seal(const Token &token, Message message);

// Whether a sealed message or a Fragment has the token. It reads nothing else, and takes no memory.
bool bears(const Token &token, std::string_view bytes);

// Nothing if it lacks the token, is too long or is malformed.
std::optional<Message> unseal(const Token &token, std::string_view bytes);

} // namespace exeunt::watch::agent
