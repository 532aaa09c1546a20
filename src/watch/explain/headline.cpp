// The first line of a report: the cause, in plain words.
#include "report/folding.hpp"
#include "report/wording.hpp"
#include "watch/analysis/objects.hpp"
#include "watch/explain/summary.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>
#include <array>

namespace exeunt::watch::explain {
namespace {

using report::counted;
using report::Group;
using report::Role;
using report::Standing;

// The dependency that the headline and the advice speak of. Of those with the same prospect a
// receive goes first, since a send without a receive often only follows from it.
const Dependency &main_dependency(const RankState &state, const WaitsFor &waits) {
    const std::vector<Dependency> &dependencies = state.waits.front().dependencies;
    const std::span<const Prospect> prospects = waits.prospects_of(state, 0);
    return *std::ranges::min_element(dependencies, {}, [&](const Dependency &each) {
        return std::tuple(prospects[&each - dependencies.data()],
                          each.kind == DependencyKind::send && each.sync == SyncKind::loose,
                          each.kind != DependencyKind::receive);
    });
}

Activity activity_of(const RankState &state, const WaitsFor &waits) {
    const Wait &wait = state.waits.front();
    const auto is = [&](CallClass wanted) { return has_class(wait.call, wanted); };
    if (is(CallClass::frees) && is(CallClass::on_window)) return Activity::freeing_window;
    if (is(CallClass::frees) && is(CallClass::on_file)) return Activity::closing_file;
    if (is(CallClass::ends_world)) return Activity::finalizing;
    if (wait.dependencies.empty()) return Activity::other;
    const Dependency &dependency = main_dependency(state, waits);
    if (dependency.kind == DependencyKind::lock) return Activity::locking;
    if (dependency.kind == DependencyKind::collective ||
        dependency.kind == DependencyKind::group_collective)
        return Activity::collective;
    if (is(CallClass::on_window)) return Activity::synchronizing;
    if (dependency.kind == DependencyKind::receive) return Activity::receiving;
    return dependency.kind == DependencyKind::send ? Activity::sending : Activity::other;
}

struct Phrases {
    std::string_view one;        // "1 rank ..."
    std::string_view many;       // "63 ranks ..."
    std::string_view each_other; // when all ranks at the root do the same
};

// In the order of Activity.
constexpr std::array<Phrases, 9> phrases = {{
    {"is freeing a window", "are freeing a window", "are freeing different windows"},
    {"is closing a file", "are closing a file", "are closing different files"},
    {"is in MPI_Finalize", "are in MPI_Finalize", "are in MPI_Finalize"},
    {"waits for a window lock", "wait for a window lock", "wait for each other's window locks"},
    {"waits in a window epoch", "wait in a window epoch", "wait for each other in window epochs"},
    {"waits to send", "wait to send", "wait to send to each other, and none is receiving"},
    {"waits for a message", "wait for a message", "wait for messages from each other"},
    {"waits in a collective", "wait in a collective",
     "wait for each other in different collectives"},
    {"waits in another call", "wait in other calls", "wait in MPI calls"},
}};

std::string predicate(const Doing &doing) {
    if (doing.activity == Activity::other)
        return (doing.ranks == 1 ? "waits in " : "wait in ") + doing.first->calls[0].site.call;
    const Phrases &words = phrases.at(static_cast<std::size_t>(doing.activity));
    return std::string(doing.ranks == 1 ? words.one : words.many);
}

// Without proof they may be waiting for something unseen, and not for each other.
std::string one_activity(const ReportInput &input, const Doing &doing) {
    const std::string subject = counted(doing.ranks, "rank") + " ";
    if (!input.job.proven) return subject + predicate(doing);
    if (doing.ranks == 1 || !waits_for_causes(input, doing))
        return subject + predicate(doing) + ", which can never complete";
    return subject + std::string(phrases.at(static_cast<std::size_t>(doing.activity)).each_other);
}

std::string causes_text(const ReportInput &input) {
    if (const Group *leavers = missed_leavers(input.job))
        return to_text(leavers->ranks) +
               (leavers->died ? " died" : " exited without MPI_Finalize") +
               ", and others wait for " + (leavers->ranks.count == 1 ? "it" : "them");
    if (const report::RankSet dormant = dormant_culprits(input); dormant.count > 0)
        return to_text(dormant) + (dormant.count == 1 ? " sleeps" : " sleep") +
               " outside MPI with nothing to wake " + (dormant.count == 1 ? "it" : "them") +
               ", and others wait";
    std::vector<Doing> doings = doings_of(input, Role::cause);
    if (doings.empty()) return counted(input.findings.stuck.size(), "rank") + " cannot go on";
    // If the causes do not wait for each other, the headline also says what the ranks that they
    // hold up are doing, as in "1 rank is freeing a window while 63 wait in a collective".
    if (const auto held_up = doings_of(input, Role::held_up);
        doings.size() == 1 && !waits_for_causes(input, doings.front()) && !held_up.empty() &&
        held_up.back().activity != doings.front().activity)
        doings.insert(doings.end(), held_up.begin(), held_up.end());
    if (doings.size() == 1) return one_activity(input, doings.front());
    const Doing &few = doings.front();
    const Doing &most = doings.back();
    return counted(few.ranks, "rank") + " " + predicate(few) + " while " +
           std::to_string(most.ranks) + " " + predicate(most) +
           (doings.size() > 2 ? ", and others elsewhere" : "");
}

std::string stall_text(const ReportInput &input) {
    const std::string time = report::duration_text(input.job.waited_ms);
    const auto suspect = std::ranges::find(input.job.groups, Role::suspect, &Group::role);
    const std::optional<Divergence> &divergence = input.findings.divergence;
    if (explains_wait(input))
        return divergence_headline(*divergence, *input.job.divergence) + "; no progress for " +
               time;
    if (suspect == input.job.groups.end() || suspect->calls.empty())
        return causes_text(input) + "; no progress for " + time;
    return "the engine is the suspect: " + to_text(suspect->ranks, 1) + " spent " + time + " in " +
           suspect->calls.front().site.call;
}

std::string deferral_text(const ReportInput &input) {
    for (const Doing &doing : doings_of(input, report::Role::cause))
        if (doing.activity == Activity::freeing_window)
            return call_text(doing.first->calls.front().site) + " would deadlock, so it is put off";
    return "MPI_Win_free would deadlock, so it is put off";
}

std::string status_text(const report::Job &job) {
    constexpr std::array<std::string_view, 6> words = {"blocked",  "running",  "exited",
                                                       "not seen", "not seen", "elsewhere"};
    std::array<int, words.size()> counts{};
    for (const Group &group : job.groups) {
        const bool unseen = group.standing == Standing::unreachable;
        counts.at(static_cast<std::size_t>(unseen ? Standing::unwatched : group.standing)) +=
            group.ranks.count;
    }
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < words.size(); index++)
        if (counts.at(index) > 0)
            parts.push_back(std::to_string(counts.at(index)) + " " + std::string(words.at(index)));
    return counted(job.ranks, "rank") + " on " + counted(job.nodes, "node") + ", " +
           report::listed(parts);
}

// An exception that sent a rank into finalize, or to its end, is the cause of all the rest.
std::string exception_lead(const report::Job &job) {
    using State = symbolize::Exception::State;
    for (const Group &group : job.groups)
        for (const report::BlockedCall &call : group.calls)
            if (call.exception.state == State::uncaught ||
                (call.exception.state == State::handled && call.site.call == "MPI_Finalize"))
                return "rank " + std::to_string(group.example) + " raised " +
                       report::exception_text(call.exception) + "; ";
    return {};
}

std::string finding_text(const ReportInput &input) {
    const Findings &findings = input.findings;
    if (input.outcome == Outcome::deferred) return deferral_text(input);
    if (findings.verdict == Verdict::none) return status_text(input.job);
    if (findings.verdict == Verdict::stall) return stall_text(input);
    if (findings.verdict == Verdict::deadlock) return causes_text(input);
    if (findings.divergence && input.job.divergence && can_hang(*findings.divergence))
        return divergence_headline(*findings.divergence, *input.job.divergence);
    return "ranks are stuck in collectives that do not match";
}

} // namespace

std::vector<Doing> doings_of(const ReportInput &input, Role role) {
    std::vector<Doing> doings;
    for (const Group &group : input.job.groups) {
        if (group.role != role || group.calls.empty()) continue;
        const Activity activity = activity_of(input.snapshot.state(group.example), input.waits);
        auto doing = std::ranges::find(doings, activity, &Doing::activity);
        if (doing == doings.end()) doing = doings.insert(doing, {activity, 0, &group});
        doing->ranks += group.ranks.count;
    }
    std::ranges::sort(doings, {},
                      [](const Doing &doing) { return std::pair(doing.ranks, doing.activity); });
    return doings;
}

bool waits_for_causes(const ReportInput &input, const Doing &doing) {
    return std::ranges::any_of(doing.first->waits_for_groups, [&](int index) {
        return input.job.groups[index].role == Role::cause;
    });
}

const Group *missed_leavers(const report::Job &job) {
    for (const Group &group : job.groups)
        if (group.standing == Standing::exited && group.role == Role::cause) return &group;
    return nullptr;
}

report::RankSet dormant_culprits(const ReportInput &input) {
    if (std::ranges::none_of(input.snapshot.commons(), &RankState::dormant)) return {};
    std::vector<int> ranks = input.findings.culprits;
    std::erase_if(ranks, [&](int rank) { return !input.snapshot.common(rank).dormant; });
    return report::RankSet::of(ranks);
}

std::string headline(const ReportInput &input) {
    return exception_lead(input.job) + finding_text(input) +
           (input.job.partial ? " (partial: not every node answered)" : "");
}

bool explains_wait(const ReportInput &input) {
    const std::optional<Divergence> &divergence = input.findings.divergence;
    if (!divergence || divergence->sides.size() < 2) return false;
    const auto is_on_its_object = [&](const Dependency &dependency) {
        return dependency.kind == DependencyKind::collective &&
               dependency.object == divergence->object &&
               (dependency.ordinal == divergence->ordinal || can_hang(*divergence));
    };
    return std::ranges::any_of(
        input.snapshot.commons_of(input.findings.culprits), [&](const RankState *state) {
            return std::ranges::any_of(state->waits, [&](const Wait &wait) {
                return std::ranges::any_of(wait.dependencies, is_on_its_object);
            });
        });
}

bool can_hang(const Divergence &divergence) {
    return divergence.forgotten ||
           std::ranges::any_of(divergence.sides, [&](const Divergence::Side &side) {
               const CollectiveArgs &first = divergence.sides.front().args;
               return side.args.call != first.call || side.args.root != first.root;
           });
}

std::string divergence_headline(const Divergence &divergence, const report::Divergence &described) {
    const std::string where = " on " + described.object;
    if (divergence.forgotten || divergence.sides.size() < 2)
        return "ranks have called different collectives" + where;
    const CollectiveArgs &few = divergence.sides.front().args;
    const CollectiveArgs &most = divergence.sides.back().args;
    const std::string minority = counted(divergence.sides.front().ranks.size(), "rank");
    const std::string majority = std::to_string(divergence.sides.back().ranks.size());
    const std::string call(few.call);
    if (few.call.empty())
        return minority + " skipped " + std::string(most.call) + where + ", which " + majority +
               " called";
    if (most.call.empty())
        return minority + " called " + call + where + ", which " + majority + " skipped";
    if (few.call != most.call)
        return minority + " called " + call + " where " + majority + " called " +
               std::string(most.call) + where;
    const char *what = few.root != most.root ? "root" : few.op != most.op ? "operator" : "size";
    return std::string("ranks disagree on the ") + what + " of " + call + where;
}

} // namespace exeunt::watch::explain
