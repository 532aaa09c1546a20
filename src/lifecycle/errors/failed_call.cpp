#include "lifecycle/errors/failed_call.hpp"

#include "lifecycle/notices.hpp"
#include "report/folding.hpp"
#include "report/wording.hpp"

namespace exeunt::lifecycle {
namespace {

using report::counted;
using report::Notice;

constexpr std::size_t most_callers = 8;
constexpr std::size_t most_receives_shown = 3;

std::string rank_text(int rank) {
    return "rank " + std::to_string(rank);
}

std::string receive_text(const FailedCall::Receive &receive) {
    const watch::Envelope &from = receive.from;
    return "a receive of up to " + counted(receive.capacity, "byte") + " from " +
           (from.peer == watch::any_rank ? "any rank" : rank_text(from.peer)) +
           (from.tag == watch::any_tag ? "" : " with tag " + std::to_string(from.tag)) +
           " was posted by " + call_at(receive.posted);
}

// Returns the cause.
std::string explain_truncation(const FailedCall &failed, Notice &notice) {
    std::span receives = failed.receives;
    std::int64_t bytes = failed.message_bytes;
    if (failed.sender) {
        receives = receives.subspan(failed.sender->receive.value_or(0), 1);
        bytes = failed.sender->sent.bytes;
    }
    for (const FailedCall::Receive &receive :
         receives.first(std::min(receives.size(), most_receives_shown)))
        notice.details.push_back(receive_text(receive));
    if (failed.sender) {
        const watch::Sent &sent = failed.sender->sent;
        notice.details.push_back(rank_text(failed.sender->rank) + " sent the message, with tag " +
                                 std::to_string(sent.tag) + ", by " +
                                 symbolize::call_at(sent.made.call, sent.made.at));
    }
    notice.advice = {"Receive at least as much as is sent, or learn the size first with MPI_Probe. "
                     "If the message was meant for another receive, give it a tag of its own."};
    return "a message" + (bytes > 0 ? " of " + counted(bytes, "byte") : "") + " does not fit " +
           (receives.size() == 1 ? "the receive buffer of " + counted(receives[0].capacity, "byte")
                                 : "the buffer of one of " + counted(receives.size(), "receive"));
}

std::string explain_collective(const FailedCall &failed, const FailedCall::Collective &own,
                               Notice &notice) {
    if (own.begun.call != failed.site.call)
        notice.details.push_back("the collective was begun by " + call_at(own.begun));
    if (failed.truncated || failed.sender)
        notice.advice = {
            "All members must call the same collectives in the same order, with sizes that "
            "match. One that a rank skips or adds pairs each later one with the wrong partner."};
    if (!failed.sender)
        return failed.truncated && own.bytes > 0
                   ? "another rank sent " +
                         (failed.message_bytes > 0 ? counted(failed.message_bytes, "byte") + ", "
                                                   : "") +
                         "more than the " + counted(own.bytes, "byte") + " that this rank passed"
                   : failed.cause;

    const watch::Sent &sent = failed.sender->sent;
    const std::string other = rank_text(failed.sender->rank);
    notice.details.push_back("this is collective " + std::to_string(own.ordinal) + " on " +
                             own.label + ", for which " + other + " called " +
                             symbolize::call_at(sent.made.call, sent.made.at));
    if (sent.share && failed.sender->expected_share) {
        notice.advice = {"What a rank expects from each member must be just what that member sends "
                         "it. Where sizes vary, exchange the counts first, as with MPI_Alltoall."};
        return other + " sends " + counted(sent.share->bytes, "byte") + " to " +
               (sent.share->member == own.member ? "itself, and" : "this rank, which") +
               " expects " + counted(*failed.sender->expected_share, "byte");
    }
    if (const auto callers = callers_line(sent.stack))
        notice.details.push_back("when " + other + " first passed that size there, it was " +
                                 *callers);
    if (sent.family != own.begun.call->family)
        return other + " called " + sent.made.call +
               (sent.bytes > 0 ? " with " + counted(sent.bytes, "byte") : "") + " instead";
    return other + " passed " + counted(sent.bytes, "byte") + ", and this rank " +
           counted(own.bytes, "byte");
}

} // namespace

Notice to_notice(const FailedCall &failed) {
    Notice notice = make_notice(report::Severity::error, "mpi-error", {}, {}, failed.advice);
    std::string cause = failed.cause;
    if (failed.sender ? failed.sender->receive.has_value()
                      : failed.truncated && !failed.receives.empty())
        cause = explain_truncation(failed, notice);
    else if (failed.collective)
        cause = explain_collective(failed, *failed.collective, notice);
    notice.headline =
        symbolize::call_at(failed.name, symbolize::locate(failed.site.return_address)) +
        " failed with " + failed.error + ": " + cause;
    if (!failed.arguments.empty())
        notice.details.push_back("the call was " + failed.name + "(" + failed.arguments + ")");
    for (const FailedCall::Detail &detail : failed.details)
        notice.details.push_back(detail.text +
                                 (detail.site.call == nullptr ? "" : call_at(detail.site)));
    return notice;
}

std::optional<std::string> callers_line(std::span<const symbolize::SourceFrame> stack) {
    if (stack.size() < 2) return std::nullopt;
    const std::string frames = report::folded_frames(stack, most_callers);
    return frames.empty() ? std::nullopt : std::optional("called from " + frames);
}

} // namespace exeunt::lifecycle
