#include "lifecycle/notices.hpp"

#include "lifecycle/suppress.hpp"
#include "symbolize/source.hpp"
#include "util/job.hpp"

#include <unistd.h>

namespace exeunt::lifecycle {

using objects::Facts;
using report::Notice;
using report::Severity;

std::string call_at(Site site) {
    if (site.call == nullptr) return "an unknown call";
    return symbolize::call_at(site.call->name, symbolize::locate(site.return_address));
}

std::string a_noun(Kind kind) {
    const bool vowel = kind == Kind::op || kind == Kind::info || kind == Kind::errhandler;
    return (vowel ? "an " : "a ") + std::string(noun(kind));
}

std::string_view freeing_call(Kind kind) {
    constexpr std::array<std::string_view, kind_count> calls = {
        "MPI_Comm_free",  "MPI_Win_free",        "MPI_Type_free",
        "MPI_File_close", "MPI_Op_free",         "MPI_Group_free",
        "MPI_Info_free",  "MPI_Errhandler_free", "its kind's free_keyval"};
    return calls.at(static_cast<std::size_t>(kind));
}

std::vector<std::string> origin(const Facts &facts) {
    if (facts.made.call == nullptr) return {};
    return {facts.label + " was made by " + call_at(facts.made)};
}

Notice make_notice(Severity severity, std::string topic, std::string headline,
                   std::vector<std::string> details, std::vector<std::string> advice) {
    Notice notice{severity, std::move(topic), std::move(headline), std::move(details),
                  std::move(advice)};
    if (job().rank != JobInfo::unknown_rank) notice.ranks = {job().rank};
    return notice;
}

void warn_late_free(Site call, const Facts &facts) {
    static std::atomic<bool> warned{false};
    if (warned || hide_warning("late-free", {call, facts.made}) || warned.exchange(true)) return;
    report::publish(make_notice(
        Severity::warning, "late-free", call_at(call) + " came after " + call_at(facts.freed),
        origin(facts),
        {"It was gone already, so this call, and any more like it, only null the handle."}));
}

void warn_in_forked_child(Site call) {
    static std::atomic<int> warned_in{0};
    if (getpid() == job().process || hide_warning("forked-child", {call}) ||
        warned_in.exchange(getpid()) == getpid())
        return;
    report::publish(make_notice(
        Severity::warning, "forked-child", call_at(call) + " was ignored in a forked child", {},
        {"A child is not an MPI process. End it with _exit, which skips exit handlers."}));
}

} // namespace exeunt::lifecycle
