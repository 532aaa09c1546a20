#include "lifecycle/errors/inquiry.hpp"

#include "lifecycle/watching.hpp"
#include "util/job.hpp"
#include "watch/agent/job.hpp"
#include "watch/track/tracker.hpp"

#include <algorithm>
#include <set>
#include <thread>

namespace exeunt::lifecycle {
namespace {

using Sender = FailedCall::Sender;
using watch::Sent;
namespace agent = watch::agent;

constexpr std::uint64_t end_reported = 4; // an error's subject has bit 1 set

watch::SenderQuery query_for(const FailedCall &failed) {
    watch::SenderQuery query{job().rank};
    for (const FailedCall::Receive &receive : failed.receives)
        query.receives.push_back({receive.from.object, receive.from.tag, receive.capacity});
    if (failed.collective) {
        query.object = failed.collective->object;
        query.ordinal = failed.collective->ordinal;
        query.member = failed.collective->member;
    }
    return query;
}

// Empty for all.
std::vector<int> possible_senders(const FailedCall &failed) {
    std::set<int> ranks;
    for (const FailedCall::Receive &receive : failed.receives) ranks.insert(receive.from.peer);
    if (failed.collective || ranks.contains(watch::any_rank)) return {};
    return {ranks.begin(), ranks.end()};
}

// How well a message accounts for the failure of a receive. Zero if it does not.
int fit_of(const FailedCall &failed, const FailedCall::Receive &receive, int rank,
           const Sent &sent) {
    const watch::Envelope &from = receive.from;
    if ((from.object != watch::no_object && from.object != sent.object) ||
        (from.peer != watch::any_rank && from.peer != rank) ||
        (from.tag != watch::any_tag && from.tag != sent.tag) || sent.tag == watch::any_tag ||
        sent.bytes <= receive.capacity ||
        (failed.message_bytes > 0 && sent.bytes != failed.message_bytes))
        return 0;
    if (receive.number != 0 && receive.number == sent.number) return 3;
    // With a wildcard, or after an earlier failure, the numbers do not pair them up.
    if (!failed.truncated) return 0;
    const std::uint64_t next = number_of_next_message({sent.object, rank, sent.tag}, 0);
    if (sent.number == 0 || sent.number >= next) return 2;
    return from.object == watch::no_object ? 1 : 0; // a matched probe has counted it already
}

std::optional<Sender> likeliest_sender(const FailedCall &failed,
                                       const std::vector<agent::Answer> &answers) {
    std::optional<Sender> best;
    std::pair<int, std::int64_t> best_fit = {0, INT64_MAX};
    const auto consider = [&](std::pair<int, std::int64_t> fit, Sender sender) {
        if (fit <= best_fit) return;
        best_fit = fit;
        best = std::move(sender);
    };
    for (const agent::Answer &answer : answers) {
        for (const Sent &sent :
             agent::decode<std::vector<Sent>>(answer.bytes).value_or(std::vector<Sent>{})) {
            // Of those not yet received the oldest is next, and of the others the newest was last.
            const auto age = static_cast<std::int64_t>(sent.number);
            for (std::size_t index = 0; index < failed.receives.size(); index++) {
                const int fit = fit_of(failed, failed.receives[index], answer.rank, sent);
                consider({fit, fit == 1 ? age : -age}, {answer.rank, sent, index});
            }
            const auto &own = failed.collective;
            if (!own || sent.tag != watch::any_tag) continue;
            const auto expected = sent.share ? own->expected.of(sent.share->member) : std::nullopt;
            if (sent.family != own->begun.call->family || sent.bytes != own->bytes)
                consider({1, sent.bytes}, {answer.rank, sent});
            else if (sent.share && expected && sent.share->bytes != *expected)
                consider({1, sent.share->bytes - *expected}, {answer.rank, sent, {}, expected});
        }
    }
    return best;
}

void add_lines(watch::SenderQuery query, Sender &sender) {
    query.with_lines = true;
    const auto reply = inquire({.ranks = {sender.rank},
                                .patience_ms = agent::patience::describe_ms,
                                .query = agent::encode(query)});
    if (!reply || reply->answers.empty()) return;
    const auto key = [](const Sent &sent) {
        return std::tuple(sent.object, sent.tag, sent.number, sent.bytes);
    };
    const auto all =
        agent::decode<std::vector<Sent>>(reply->answers[0].bytes).value_or(std::vector<Sent>{});
    if (const auto same = std::ranges::find(all, key(sender.sent), key); same != all.end())
        sender.sent = *same;
}

} // namespace

bool claim_report(std::uint64_t subject, FailedCall *failed) {
    if (failed == nullptr || failed->sender || (failed->receives.empty() && !failed->collective)) {
        const auto reply = inquire({.subject = subject});
        return !reply || reply->is_first;
    }
    const watch::SenderQuery query = query_for(*failed);
    const auto reply = inquire({.subject = subject,
                                .ranks = possible_senders(*failed),
                                .patience_ms = agent::patience::step_ms,
                                .query = agent::encode(query)});
    if (!reply) return true;
    failed->sender = likeliest_sender(*failed, reply->answers);
    if (failed->sender) add_lines(query, *failed->sender);
    return reply->is_first;
}

void note_end_reported() {
    inquire({.subject = end_reported});
}

void await_end_reported() {
    using namespace std::chrono_literals;
    // The first rank may have to ask a sender, and both read debug information.
    constexpr auto longest_wait = 10s;
    constexpr auto check_interval = 50ms;
    constexpr auto head_start =
        1s; // so that the job gets the status of the error that was reported
    for (auto waited = 0ms; waited < longest_wait; waited += check_interval) {
        const auto reply = inquire({.subject = end_reported, .only_looks = true});
        if (reply && !reply->is_first) return std::this_thread::sleep_for(head_start);
        std::this_thread::sleep_for(check_interval);
    }
}

std::uint64_t number_of_next_message(const watch::Envelope &from, std::uint64_t ahead) {
    const watch::Ledger::Line *line = from.is_exact() ? watch::tracker.ledger.line(from) : nullptr;
    return line == nullptr ? 0 : line->received + ahead + 1;
}

} // namespace exeunt::lifecycle
