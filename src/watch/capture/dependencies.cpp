#include "watch/capture/dependencies.hpp"

#include <algorithm>
#include <mutex>

namespace exeunt::watch {
namespace {

// Keeps a snapshot small. Leaving out needs that must all be met only ever loses a proof.
constexpr std::size_t most_dependencies = 4096;

bool waits_on_requests(const Slot &slot) {
    return slot.waiting == Waiting::all_requests || slot.waiting == Waiting::any_request;
}

} // namespace

DependencyReader::DependencyReader(const Modules &modules, const std::vector<Slot *> &blocked)
    : modules_(modules), other_senders_(concurrent ? slot_count - 1 : 0) {
    requests.visit([this](const Request &request) {
        if (request.state == Request::State::active)
            active_.push_back({&request, request.sequence, request.wait.dependency()});
    });
    std::ranges::sort(active_, {}, &Active::sequence);
    for (auto &[request, sequence, dependency] : active_) {
        std::uint64_t ahead = 0;
        if (dependency.kind == DependencyKind::receive) {
            posted_.push_back({dependency.object, dependency.peer, dependency.tag});
            if (!request->in_doubt)
                ahead = receives_[{dependency.object, dependency.peer, dependency.tag}]++;
        }
        dependency = request->in_doubt ? Dependency{.kind = DependencyKind::unknown}
                                       : corrected(dependency, ahead);
        const Site begun = request->begun.get();
        if (begun.call != nullptr) dependency.begun_by = begun.call->name;
        dependency.begun_at = modules.key_of(begun.return_address);
    }
    for (const Slot *slot : blocked) {
        const Dependency dependency = slot->wait.dependency();
        if (dependency.kind == DependencyKind::receive && !waits_on_requests(*slot) &&
            slot->waiting != Waiting::probe)
            posted_.push_back({dependency.object, dependency.peer, dependency.tag});
    }
}

// Messages and receives with one pattern match in order (MPI-4.1, 3.5), but threads have no order.
Dependency DependencyReader::corrected(Dependency dependency, std::uint64_t receives_ahead) const {
    if (dependency.kind == DependencyKind::receive)
        dependency.ordinal = other_senders_ == 0 ? receives_ahead + 1 : 1;
    if (dependency.kind == DependencyKind::send && dependency.ordinal > 0)
        dependency.ordinal -= std::min(other_senders_, dependency.ordinal - 1);
    return dependency;
}

Dependency DependencyReader::own_dependency(const Slot &slot) const {
    const Dependency dependency = slot.wait.dependency();
    const auto ahead = receives_.find({dependency.object, dependency.peer, dependency.tag});
    return corrected(dependency, ahead == receives_.end() ? 0 : ahead->second);
}

void DependencyReader::add_request_dependencies(const Slot &slot, Wait &wait) const {
    wait.any_dependency = slot.waiting == Waiting::any_request;
    const auto is_claimed = [&](const Active &one) {
        return one.request->claimed_by == slot.claimant;
    };
    const bool alone = std::ranges::count_if(active_, is_claimed) == 1;
    for (const Active &one : active_) {
        if (!is_claimed(one)) continue;
        const bool incomplete = wait.any_dependency || alone || slot.focus == one.request;
        wait.dependencies.push_back(one.dependency);
        if (!incomplete && one.request->wait.may_finish_alone())
            wait.dependencies.back().certainty = Certainty::maybe_done;
    }
    if (wait.dependencies.empty() ||
        (wait.any_dependency && wait.dependencies.size() > most_dependencies))
        wait.dependencies = {Dependency{.kind = DependencyKind::unknown}};
}

Wait DependencyReader::wait_of(Slot &slot) const {
    const Site site = slot.site();
    Wait wait{site.call == nullptr ? "" : site.call->name, modules_.key_of(site.return_address)};
    if (const CallInfo *outer = slot.outer_site().call) wait.inside = outer->name;

    if (waits_on_requests(slot)) {
        add_request_dependencies(slot, wait);
    } else if (slot.waiting == Waiting::each_peer) {
        const std::lock_guard guard(slot.peers_lock);
        for (const int peer : slot.peers) {
            wait.dependencies.push_back(own_dependency(slot));
            wait.dependencies.back().peer = peer;
        }
        if (wait.dependencies.empty())
            wait.dependencies = {Dependency{.kind = DependencyKind::engine}};
    } else {
        wait.dependencies = {own_dependency(slot)};
        wait.naps = slot.wait.traits.get().naps;
        wait.can_defer = slot.waiting == Waiting::win_free_barrier;
        if (slot.waiting == Waiting::exchange)
            wait.dependencies.push_back({.kind = DependencyKind::peer,
                                         .certainty = Certainty::maybe_done,
                                         .peer = slot.partner});
        if (slot.waiting == Waiting::with_leader)
            wait.dependencies.push_back({.kind = DependencyKind::peer,
                                         .object = wait.dependencies[0].object,
                                         .peer = slot.partner,
                                         .ordinal = wait.dependencies[0].ordinal});
        if (slot.waiting == Waiting::as_leader)
            wait.dependencies.push_back({.kind = DependencyKind::group_collective,
                                         .object = slot.group_collective,
                                         .peer = slot.partner,
                                         .tag = leader_tag});
        // Even a lock that nobody holds may need its target to enter MPI.
        if (wait.dependencies[0].kind == DependencyKind::lock)
            wait.dependencies.push_back(
                {.kind = DependencyKind::engine, .object = wait.dependencies[0].object});
    }
    wait.dependencies.resize(std::min(wait.dependencies.size(), most_dependencies));
    return wait;
}

bool DependencyReader::does_io(const Slot &slot) const {
    if (!waits_on_requests(slot)) return slot.wait.traits.get().does_io;
    return std::ranges::any_of(active_, [&](const Active &one) {
        return one.request->claimed_by == slot.claimant && one.request->wait.traits.get().does_io;
    });
}

} // namespace exeunt::watch
