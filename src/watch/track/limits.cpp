#include "watch/track/limits.hpp"

#include "watch/track/slot.hpp"

#include <mutex>

namespace exeunt::watch {
namespace {

Site current_call() {
    return this_slot == nullptr ? Site{} : this_slot->site();
}

} // namespace

// The first cause of a limit is kept, since the later ones change nothing.
void RankLimits::add(const Entry &entry) {
    const std::lock_guard guard(lock_);
    const auto is_listed = [&](const Envelope &on) {
        return std::ranges::any_of(std::span(entries_).first(count_), [&](const Entry &known) {
            return known.scope == entry.scope && known.on == on;
        });
    };
    if (is_listed(entry.on) || is_listed({})) return;
    entries_.at(count_) = entry;
    if (count_ >= most_patterns) entries_.at(count_).on = {};
    count_++;
}

std::vector<RankLimits::Entry> RankLimits::entries() const {
    std::vector<Entry> copy;
    copy.reserve(entries_.size());
    const std::lock_guard guard(lock_);
    copy.assign(entries_.begin(), entries_.begin() + count_);
    return copy;
}

void limit_proof(const RankLimits::Scope &scope, LimitReason reason) {
    scope.holder.add({scope.kind, reason, scope.on, current_call()});
}

void limit_proof(ObjectLimit &object, LimitReason reason) {
    if (object.is_set()) return;
    object.cause.set(current_call());
    object.reason = reason;
}

} // namespace exeunt::watch
