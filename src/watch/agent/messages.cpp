#include "watch/agent/messages.hpp"

#include "watch/schema/wire.hpp"

namespace exeunt::watch::wire {

// The structured binding names every member, so one that is added and not listed fails to compile.
#define FIELDS(Struct, ...)                                                                        \
    template <>                                                                                    \
    struct Fields<Struct> {                                                                        \
        static void of(auto &io, auto &value) {                                                    \
            auto &[__VA_ARGS__] = value;                                                           \
            io(__VA_ARGS__);                                                                       \
        }                                                                                          \
    }

#define LAST(value)                                                                                \
    template <>                                                                                    \
    struct Range<decltype(value)> {                                                                \
        static constexpr auto last = value;                                                        \
    }

LAST(Kind::keyval);
LAST(report::ThreadActivity::in_system_call);
LAST(DependencyKind::engine);
LAST(SyncKind::loose);
LAST(LimitScope::unlisted_peers);
LAST(LimitReason::too_many_requests);
LAST(RunState::unreachable);
LAST(agent::Topic::all_exiting);

FIELDS(CollectiveArgs, call, root, op, bytes, site);
FIELDS(ObjectState, id, kind, size, side, freed, entered, digest, recent, prior_digest);
FIELDS(Dependency, kind, limit, sync, exclusive, granted_only, runs_user_code, object, peer, tag,
       ordinal, bytes, begun_by, begun_at, requests, cell);
FIELDS(Wait, call, site, inside, any_dependency, can_defer, asleep, cpu_ns, dependencies,
       interruptions, naps);
FIELDS(LedgerLine, object, peer, tag, sent, received, sketches);
FIELDS(PostedReceive, object, peer, tag, count);
FIELDS(Envelope, object, peer, tag);
FIELDS(ProofLimit, scope, reason, on, call, site);
FIELDS(HeldLock, window, target, exclusive, granted);
FIELDS(RankState, rank, node, run_state, activity, other_cpu_ns, limits, waits, objects, ledger,
       posted, locks);

FIELDS(symbolize::SourceFrame, function, file, line, module, offset);
FIELDS(symbolize::Locality, host, package, core, allowed_cores, host_cores);
FIELDS(CallAt, call, at);
FIELDS(SiteDetail, key, at);
FIELDS(ObjectDetail, id, label, made);
FIELDS(LiveObjects, kind, made, count);
FIELDS(WaitDetail, frames, inside);
FIELDS(Deferral, window, freed, count);
FIELDS(report::ThreadStack, activity, file, library_call, frames);
FIELDS(RankDetail, rank, pid, locality, waits, sites, objects, last_calls, live, deferrals, stacks);

FIELDS(agent::Question, serial, topic, patience_ms, ranks, payload, alone);
FIELDS(agent::Answer, rank, node, bytes);
FIELDS(agent::Answers, serial, answers);
FIELDS(agent::SubtreeState, waiting, moving, news, hurry, exiting);
FIELDS(agent::FinalState, rank, node, capture, description);
FIELDS(agent::Handoff, final_states, in_case);
FIELDS(agent::Ping, echo);
FIELDS(agent::StatusRequest, path);
FIELDS(agent::StatusReply, path, json);
FIELDS(agent::Token, high, low);
FIELDS(agent::Fragment, token, from, offset, last, bytes);
FIELDS(agent::Contact, node, address);
FIELDS(agent::RankRun, first, step, count);
FIELDS(agent::NodeRanks, node, ranks);
FIELDS(agent::Introduction, contacts, node_ranks);

} // namespace exeunt::watch::wire

namespace exeunt::watch::agent {

namespace {

template <std::size_t Index = 0>
bool read_body(wire::Reader &reader, std::size_t index, Body &body) {
    if constexpr (Index < std::variant_size_v<Body>) {
        if (index != Index) return read_body<Index + 1>(reader, index, body);
        reader(body.emplace<Index>());
        return reader.finished();
    }
    return false;
}

} // namespace

template <class Value>
std::string encode(const Value &value) {
    wire::Writer writer;
    writer(value);
    return writer.take();
}

template <class Value>
std::optional<Value> decode(std::string_view bytes) {
    wire::Reader reader(bytes);
    Value value{};
    reader(value);
    if (!reader.finished()) return std::nullopt;
    return value;
}

template std::string encode(const RankState &);
template std::string encode(const RankDetail &);
template std::string encode(const Question &);
template std::string encode(const FinalState &);
template std::string encode(const Fragment &);
template std::string encode(const Introduction &);
template std::optional<RankState> decode(std::string_view);
template std::optional<RankDetail> decode(std::string_view);
template std::optional<Question> decode(std::string_view);
template std::optional<FinalState> decode(std::string_view);
template std::optional<Fragment> decode(std::string_view);
template std::optional<Introduction> decode(std::string_view);

std::string seal(const Token &token, const Message &message) {
    wire::Writer writer;
    writer(token, message.from, message.body.index());
    std::visit([&](const auto &body) { writer(body); }, message.body);
    return writer.take();
}

bool bears(const Token &token, std::string_view bytes) {
    Token shown;
    wire::Reader{bytes}(shown);
    return ((shown.high ^ token.high) | (shown.low ^ token.low)) == 0;
}

std::optional<Message> unseal(const Token &token, std::string_view bytes) {
    if (bytes.size() > longest_message || !bears(token, bytes)) return std::nullopt;
    wire::Reader reader(bytes);
    Token shown;
    Message message;
    std::size_t index = 0;
    reader(shown, message.from, index);
    if (!read_body(reader, index, message.body)) return std::nullopt;
    return message;
}

} // namespace exeunt::watch::agent
