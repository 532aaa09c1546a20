#include "deferred_free/deferrer.hpp"
#include "report/debug_log.hpp"

#include <algorithm>

namespace exeunt::deferred_free {

namespace {

using namespace watch;
using namespace watch::agent;

struct Plan {
    DeferredFree subject;
    int members = 0;
    std::vector<std::pair<int, std::size_t>> waits = {}; // a rank, and which of its waits
};

// With no `ranks`, it asks all.
std::vector<Answer> ask(Job &job, const Proposal &proposal, std::vector<int> ranks = {}) {
    return job.ask({.topic = Topic::resolve,
                    .patience_ms = patience::step_ms,
                    .ranks = std::move(ranks),
                    .payload = encode(proposal)});
}

SiteKey site_of(const Snapshot &snapshot, std::pair<int, std::size_t> wait) {
    return snapshot.common(wait.first).waits[wait.second].site;
}

int size_of(const RankState &state, ObjectId window) {
    const auto found = std::ranges::find(state.objects, window, &ObjectState::id);
    return found == state.objects.end() ? 0 : found->size;
}

// The culprits' partners in the deadlock: where most ranks free a window, it is the others that
// are blamed.
std::vector<int> awaited_by_culprits(const Snapshot &snapshot, const Findings &findings) {
    std::vector<int> ranks = waits_for(snapshot).awaited_by(findings.culprits);
    std::erase_if(ranks,
                  [&](int rank) { return !std::ranges::binary_search(findings.stuck, rank); });
    return ranks;
}

std::vector<Plan> plan(const Snapshot &snapshot, std::span<const int> ranks) {
    std::map<ObjectId, Plan> by_window;
    for (const int rank : ranks) {
        const RankState &state = snapshot.common(rank);
        for (std::size_t index = 0; index < state.waits.size(); index++) {
            const Wait &wait = state.waits[index];
            if (!wait.can_defer || wait.dependencies.empty()) continue;
            const ObjectId window = wait.dependencies[0].object;
            Plan &plan = by_window[window];
            plan.subject.window = window;
            plan.subject.ranks.push_back(rank);
            plan.members = size_of(state, window);
            plan.waits.emplace_back(rank, index);
        }
    }
    std::vector<Plan> plans;
    plans.reserve(by_window.size());
    for (auto &[window, plan] : by_window) plans.push_back(std::move(plan));
    return plans;
}

std::string place_of(Job &job, const Plan &plan, const Snapshot &snapshot,
                     std::map<SiteKey, std::string> &places) {
    const SiteKey site = site_of(snapshot, plan.waits.front());
    if (const auto known = places.find(site); known != places.end()) return known->second;
    for (const RankDetail &detail : describe(job, {plan.waits.front().first}))
        for (const SiteDetail &described : detail.sites)
            if (described.key == site) return places[site] = symbolize::place(described.at);
    return "an unknown place";
}

Relief agree(Job &job, const Plan &plan, const Snapshot &snapshot, const std::string &freed) {
    std::vector<int> voters;
    std::map<Vote, int> votes;
    for (const Answer &answer : ask(job, {Phase::prepare, plan.subject})) {
        const Vote vote = decode<Vote>(answer.bytes).value_or(Vote::stranger);
        if (vote != Vote::stranger) voters.push_back(answer.rank);
        votes[vote]++;
    }
    std::ranges::sort(voters);
    const bool all_voted =
        std::ssize(voters) == plan.members && std::ranges::adjacent_find(voters) == voters.end();

    const bool commit = all_voted && votes[Vote::refused] == 0 && votes[Vote::agreed] > 0;
    int settled = 0;
    for (const Answer &answer : ask(job, {Phase::settle, plan.subject, commit, freed}))
        settled += !answer.bytes.empty() && std::ranges::binary_search(voters, answer.rank) ? 1 : 0;

    const bool deferred = commit && settled == plan.members;
    report::debug_log("the free at ", freed, deferred ? " is deferred" : " is not deferred",
                      ": of ", plan.members, " members, ", votes[Vote::joined], " are in it, ",
                      votes[Vote::agreed], " agreed, ", votes[Vote::refused], " refused and ",
                      settled, " confirmed");
    if (deferred) return Relief::deferred;
    const bool member_exited = std::ranges::any_of(snapshot.commons(), [&](const RankState &state) {
        return state.run_state == RunState::exited && size_of(state, plan.subject.window) > 0;
    });
    return votes[Vote::refused] > 0 || member_exited ? Relief::refused : Relief::undecided;
}

} // namespace

Relief Deferrer::relieve(Job &job, const Snapshot &snapshot, const Findings &findings,
                         Time waited) {
    Relief relief = Relief::no_free;
    std::vector<DeferredFree> agreed;
    const std::size_t known_sites = warned_.size();
    // A free that only waits behind the deadlock completes by itself once the culprits have moved.
    std::vector<Plan> plans = plan(snapshot, findings.culprits);
    if (plans.empty()) plans = plan(snapshot, awaited_by_culprits(snapshot, findings));
    if (plans.empty()) report::debug_log("no free is deferred: none is a cause of the deadlock");
    for (const Plan &one : plans) {
        const Relief outcome = agree(job, one, snapshot, place_of(job, one, snapshot, places_));
        relief = std::max(relief, outcome);
        if (outcome != Relief::deferred) continue;
        agreed.push_back(one.subject);
        for (const auto &wait : one.waits)
            if (std::ranges::count(warned_, site_of(snapshot, wait)) == 0)
                warned_.push_back(site_of(snapshot, wait));
    }
    // Ranks are described before anyone leaves the barrier, while their stacks still show the
    // deadlock.
    if (warned_.size() > known_sites)
        job.publish(compose(snapshot, findings,
                            describe(job, ranks_to_describe(snapshot, findings)), Outcome::deferred,
                            std::chrono::duration_cast<std::chrono::milliseconds>(waited)));
    for (const DeferredFree &subject : agreed) ask(job, {Phase::leave, subject}, subject.ranks);
    return relief;
}

} // namespace exeunt::deferred_free
