#include "watch/agent/inquiry.hpp"

#include "util/scope.hpp"
#include "watch/agent/worker.hpp"

#include <algorithm>
#include <thread>

namespace exeunt::watch::agent {
namespace {

using namespace std::chrono_literals;

// For the way to the root and back, on top of the time that the ranks get.
constexpr Time travel_time = 1s;
constexpr Time check_interval = 1ms;

// It keeps all but one rank of a node from asking the root.
bool is_first_on_node(Header &header, std::uint64_t subject) {
    for (std::atomic<std::uint64_t> &known : header.subjects) {
        std::uint64_t found = 0;
        if (known.compare_exchange_strong(found, subject)) break;
        if (found == subject) return false;
    }
    return true;
}

} // namespace

std::optional<InquiryReply> inquire(const NodeShm &shm, Inquiry inquiry) {
    Header &header = shm.header();
    if (inquiry.only_looks)
        return InquiryReply{.is_first =
                                std::ranges::none_of(header.subjects, [&](std::uint64_t known) {
                                    return known == inquiry.subject;
                                })};
    if (inquiry.subject != 0 && !is_first_on_node(header, inquiry.subject)) return InquiryReply{};
    if (inquiry.query.empty() && header.layout.nodes == 1) return InquiryReply{.is_first = true};

    const Time deadline =
        steady_time() + travel_time + std::chrono::milliseconds(inquiry.patience_ms);
    const auto keep_waiting = [&] {
        std::this_thread::sleep_for(check_interval);
        return steady_time() < deadline && !header.faulted && header.agent_pid != 0;
    };
    while (header.inquiring.exchange(true))
        if (!keep_waiting()) return std::nullopt;
    const ScopeExit done([&] { header.inquiring = false; });

    inquiry.serial = ++header.inquiries;
    if (!shm.write(shm.inquiry(), inquiry.serial, encode(inquiry))) return std::nullopt;
    header.agent_futex.wake();
    while (keep_waiting())
        if (const auto bytes = shm.read(shm.inquiry_reply(), inquiry.serial))
            return decode<InquiryReply>(*bytes);
    return std::nullopt;
}

InquiryReply answer_inquiry(Job &job, std::set<std::uint64_t> &claimed, Inquiry inquiry) {
    InquiryReply reply{std::move(inquiry.path), inquiry.serial,
                       inquiry.subject == 0 || claimed.insert(inquiry.subject).second};
    if (reply.is_first && !inquiry.query.empty())
        reply.answers =
            job.ask({.topic = Topic::senders,
                     .patience_ms = std::min(inquiry.patience_ms, patience::describe_ms),
                     .ranks = std::move(inquiry.ranks),
                     .payload = std::move(inquiry.query)});
    return reply;
}

} // namespace exeunt::watch::agent
