#include "watch/capture/dependencies.hpp"

#include "watch/capture/folding.hpp"
#include "watch/track/request_rules.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_set>

namespace exeunt::watch {
namespace {

constexpr std::uint64_t after_all_requests = UINT64_MAX;

bool waits_on_requests(const Slot &slot) {
    return slot.waiting == Waiting::all_requests || slot.waiting == Waiting::any_request;
}

} // namespace

DependencyReader::DependencyReader(const Tracker &tracked, const RankProcess &process,
                                   const std::vector<Slot *> &blocked)
    : tracked_(tracked), process_(process),
      other_senders_(concurrent ? tracked.slots.count() - 1 : 0) {
    for (const auto &[from, count, last] : tracked.freed_receives.entries())
        if (count > 0) receives_[from] = {.posted = count, .freed = count, .last_freed = last};
    tracked.requests.visit([this](const Request &request) {
        if (request.state == Request::State::active)
            active_.push_back({&request, request.sequence, request.wait.dependency()});
    });
    std::ranges::sort(active_, {}, &Active::sequence);
    for (auto &[request, sequence, dependency] : active_) {
        dependency = numbered(dependency, sequence);
        if (request->in_doubt) limit_proof(dependency, LimitReason::request_in_doubt);
        if (dependency.kind == DependencyKind::receive) {
            dependency.bytes = request->wait.bytes;
            Receives &alike = receives_[dependency.envelope()];
            alike.posted++;
            alike.ahead += dependency.is_limited() ? 0 : 1;
        }
        const Site begun = request->begun.get();
        if (begun.call != nullptr) dependency.begun_by = begun.call->name;
        dependency.begun_at = process.key_of(begun.return_address);
    }
    // Not `ahead` of anything: a thread's own requests come before it, and threads have no order.
    for (const Slot *slot : blocked)
        if (slot->wait.kind() == DependencyKind::receive && !waits_on_requests(*slot) &&
            slot->waiting != Waiting::probe)
            receives_[slot->wait.envelope()].posted++;
}

// Messages and receives with one pattern match in order (MPI-4.1, 3.5), but threads have no order.
Dependency DependencyReader::numbered(Dependency dependency, std::uint64_t sequence) const {
    if (dependency.kind == DependencyKind::send)
        dependency.ordinal = 1 + other_senders_ +
                             tracked_.ledger.sends_since(dependency.envelope(), dependency.ordinal);
    if (dependency.kind != DependencyKind::receive) return dependency;
    dependency.ordinal = 1;
    const auto alike = receives_.find(dependency.envelope());
    if (other_senders_ > 0 || alike == receives_.end()) return dependency;
    const Receives &earlier = alike->second;
    dependency.ordinal += earlier.ahead + (sequence > earlier.last_freed ? earlier.freed : 0);
    return dependency;
}

std::vector<PostedReceive> DependencyReader::posted() const {
    std::vector<PostedReceive> posted;
    posted.reserve(receives_.size());
    for (const auto &[from, alike] : receives_)
        posted.push_back({from.object, from.peer, from.tag, alike.posted});
    return posted;
}

void DependencyReader::add_request_dependencies(const Slot &slot, Wait &wait) const {
    wait.any_dependency = slot.waiting == Waiting::any_request;
    const std::vector<const Request *> listed = awaited_requests(tracked_, slot);
    const std::unordered_set<const Request *> awaited(listed.begin(), listed.end());
    // A request with no record is complete already.
    if (wait.any_dependency && awaited.contains(nullptr))
        return limit_proof(wait.dependencies.emplace_back(), LimitReason::may_be_complete);
    const auto is_awaited = [&](const Active &one) { return awaited.contains(one.request); };
    const bool alone = std::ranges::count_if(active_, is_awaited) == 1;
    for (const Active &one : active_) {
        if (!is_awaited(one)) continue;
        const bool incomplete = wait.any_dependency || alone || slot.focus == one.request;
        wait.dependencies.push_back(one.dependency);
        if (!incomplete && one.request->wait.may_finish_alone())
            limit_proof(wait.dependencies.back(), LimitReason::may_be_complete);
        // Folding keeps the first ones.
        if (slot.focus == one.request && wait.dependencies.size() >= many_requests)
            std::swap(wait.dependencies.front(), wait.dependencies.back());
    }
    if (wait.dependencies.empty())
        limit_proof(wait.dependencies.emplace_back(), LimitReason::unmodelled_wait);
}

void DependencyReader::add_own_dependencies(Slot &slot, Wait &wait) const {
    std::vector<Dependency> &all = wait.dependencies;
    if (slot.waiting == Waiting::each_peer) {
        const std::lock_guard guard(slot.peers_lock);
        for (const int peer : slot.peers) {
            all.push_back(numbered(slot.wait.dependency(), after_all_requests));
            all.back().peer = peer;
        }
        if (all.empty()) all.emplace_back();
        return;
    }
    const Dependency own = numbered(slot.wait.dependency(), after_all_requests);
    all = {own};
    wait.naps = slot.wait.traits.get().naps;
    wait.can_defer = slot.waiting == Waiting::win_free_barrier;
    if (slot.waiting == Waiting::exchange) {
        all.push_back(
            {.kind = DependencyKind::peer, .peer = slot.partner, .bytes = slot.wait.bytes});
        limit_proof(all.back(), LimitReason::may_be_complete);
    }
    if (slot.waiting == Waiting::with_leader)
        all.push_back({.kind = DependencyKind::peer,
                       .object = own.object,
                       .peer = slot.partner,
                       .ordinal = own.ordinal});
    if (slot.waiting == Waiting::as_leader)
        all.push_back({.kind = DependencyKind::group_collective,
                       .object = slot.group_collective,
                       .peer = slot.partner,
                       .tag = leader_tag});
    // Even a lock that nobody holds may need its target to enter MPI.
    if (own.kind == DependencyKind::lock) all.push_back({.object = own.object});
}

Wait DependencyReader::wait_of(Slot &slot) const {
    const Site site = slot.site();
    Wait wait{site.call == nullptr ? "" : site.call->name, process_.key_of(site.return_address)};
    if (const CallInfo *outer = slot.outer_site().call) wait.inside = outer->name;
    wait.on_requests = waits_on_requests(slot);
    wait.holds_up_finalize = process_.holds_up_finalize(slot.thread_id);
    if (wait.on_requests)
        add_request_dependencies(slot, wait);
    else
        add_own_dependencies(slot, wait);
    fold_dependencies(wait);
    return wait;
}

Wait DependencyReader::wait_of(const PolledSite &polled) const {
    Wait wait = {.call = polled.site.call->name,
                 .site = process_.key_of(polled.site.return_address),
                 .polls = true};
    for (const Active &one : active_)
        if (polled.requests.contains(one.sequence)) wait.dependencies.push_back(one.dependency);
    for (const Envelope &from : polled.messages) {
        const Dependency probe = {.kind = DependencyKind::receive,
                                  .object = from.object,
                                  .peer = from.peer,
                                  .tag = from.tag};
        wait.dependencies.push_back(numbered(probe, after_all_requests));
    }
    if (wait.dependencies.empty())
        limit_proof(wait.dependencies.emplace_back(), LimitReason::unmodelled_wait);
    fold_dependencies(wait);
    return wait;
}

bool DependencyReader::does_io(const PolledSite &polled) const {
    return std::ranges::any_of(active_, [&](const Active &one) {
        return polled.requests.contains(one.sequence) && one.request->wait.traits.get().does_io;
    });
}

bool DependencyReader::does_io(const Slot &slot) const {
    if (!waits_on_requests(slot)) return slot.wait.traits.get().does_io;
    return std::ranges::any_of(awaited_requests(tracked_, slot), [](const Request *request) {
        return request != nullptr && request->state == Request::State::active &&
               request->wait.traits.get().does_io;
    });
}

} // namespace exeunt::watch
