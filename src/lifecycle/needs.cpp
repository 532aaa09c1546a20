#include "lifecycle/needs.hpp"

#include <algorithm>
#include <mutex>

namespace exeunt::lifecycle {
namespace {

using watch::Certainty;
using watch::Need;
using watch::NeedKind;
using watch::Request;
using watch::Slot;
using watch::Waiting;

// Keeps a snapshot small. Leaving out needs that must all be met only ever loses a proof.
constexpr std::size_t most_needs = 4096;

bool waits_on_requests(const Slot &slot) {
    return slot.waiting == Waiting::all_requests || slot.waiting == Waiting::any_request;
}

} // namespace

NeedReader::NeedReader(const Modules &modules, const std::vector<Slot *> &blocked)
    : modules_(modules), other_senders_(concurrent ? watch::slot_count - 1 : 0) {
    watch::requests.visit([this](const Request &request) {
        if (request.state == Request::State::active)
            active_.push_back({&request, request.sequence, request.step.need()});
    });
    std::ranges::sort(active_, {}, &Active::sequence);
    for (auto &[request, sequence, need] : active_) {
        std::uint64_t ahead = 0;
        if (need.kind == NeedKind::receive) {
            posted_.push_back({need.object, need.peer, need.tag});
            if (!request->in_doubt) ahead = receives_[{need.object, need.peer, need.tag}]++;
        }
        need = request->in_doubt ? Need{.kind = NeedKind::unknown} : corrected(need, ahead);
        const Site begun = request->begun.get();
        if (begun.call != nullptr) need.begun_by = begun.call->name;
        need.begun_at = modules.key_of(begun.return_address);
    }
    for (const Slot *slot : blocked) {
        const Need need = slot->step.need();
        if (need.kind == NeedKind::receive && !waits_on_requests(*slot) &&
            slot->waiting != Waiting::probe)
            posted_.push_back({need.object, need.peer, need.tag});
    }
}

// Messages and receives with one pattern match in order (MPI-4.1, 3.5), but threads have no order.
Need NeedReader::corrected(Need need, std::uint64_t receives_ahead) const {
    if (need.kind == NeedKind::receive) need.ordinal = other_senders_ == 0 ? receives_ahead + 1 : 1;
    if (need.kind == NeedKind::send && need.ordinal > 0)
        need.ordinal -= std::min(other_senders_, need.ordinal - 1);
    return need;
}

Need NeedReader::own_need(const Slot &slot) const {
    const Need need = slot.step.need();
    const auto ahead = receives_.find({need.object, need.peer, need.tag});
    return corrected(need, ahead == receives_.end() ? 0 : ahead->second);
}

void NeedReader::add_request_needs(const Slot &slot, watch::Wait &wait) const {
    wait.any_need = slot.waiting == Waiting::any_request;
    const auto is_claimed = [&](const Active &one) {
        return one.request->claimed_by == slot.claimant;
    };
    const bool alone = std::ranges::count_if(active_, is_claimed) == 1;
    for (const Active &one : active_) {
        if (!is_claimed(one)) continue;
        const bool incomplete = wait.any_need || alone || slot.focus == one.request;
        wait.needs.push_back(one.need);
        if (!incomplete && one.request->step.may_finish_alone())
            wait.needs.back().certainty = Certainty::maybe_done;
    }
    if (wait.needs.empty() || (wait.any_need && wait.needs.size() > most_needs))
        wait.needs = {Need{.kind = NeedKind::unknown}};
}

watch::Wait NeedReader::wait_of(Slot &slot) const {
    const Site site = slot.site();
    watch::Wait wait{site.call == nullptr ? "" : site.call->name,
                     modules_.key_of(site.return_address)};
    if (const CallInfo *outer = slot.outer_site().call) wait.inside = outer->name;

    if (waits_on_requests(slot)) {
        add_request_needs(slot, wait);
    } else if (slot.waiting == Waiting::each_peer) {
        const std::lock_guard guard(slot.peers_lock);
        for (const int peer : slot.peers) {
            wait.needs.push_back(own_need(slot));
            wait.needs.back().peer = peer;
        }
        if (wait.needs.empty()) wait.needs = {Need{.kind = NeedKind::engine}};
    } else {
        wait.needs = {own_need(slot)};
        wait.naps = slot.step.traits.get().naps;
        wait.can_defer = slot.waiting == Waiting::window_gate;
        if (slot.waiting == Waiting::exchange)
            wait.needs.push_back(
                {.kind = NeedKind::peer, .certainty = Certainty::maybe_done, .peer = slot.partner});
        if (slot.waiting == Waiting::with_leader)
            wait.needs.push_back({.kind = NeedKind::peer,
                                  .object = wait.needs[0].object,
                                  .peer = slot.partner,
                                  .ordinal = wait.needs[0].ordinal});
        if (slot.waiting == Waiting::as_leader)
            wait.needs.push_back({.kind = NeedKind::meeting,
                                  .object = slot.meeting,
                                  .peer = slot.partner,
                                  .tag = watch::leader_tag});
        // Even a lock that nobody holds may need its target to enter MPI.
        if (wait.needs[0].kind == NeedKind::lock)
            wait.needs.push_back({.kind = NeedKind::engine, .object = wait.needs[0].object});
    }
    wait.needs.resize(std::min(wait.needs.size(), most_needs));
    return wait;
}

bool NeedReader::does_io(const Slot &slot) const {
    if (!waits_on_requests(slot)) return slot.step.traits.get().does_io;
    return std::ranges::any_of(active_, [&](const Active &one) {
        return one.request->claimed_by == slot.claimant && one.request->step.traits.get().does_io;
    });
}

} // namespace exeunt::lifecycle
