#include "watch/capture/folding.hpp"

#include "watch/schema/key_sketch.hpp"
#include "watch/track/request_rules.hpp"

#include <map>
#include <span>

namespace exeunt::watch {
namespace {

using Dependencies = std::vector<Dependency>;

// The receives from one peer on one object are folded by sketch cell when they have more tags.
constexpr std::size_t most_tags = 2 * SketchedKey::row_length;

bool is_message(const Dependency &dependency) {
    return dependency.kind == DependencyKind::receive || dependency.kind == DependencyKind::send;
}

// Messages with one envelope complete in order. So the last to complete stands for all in a wait
// for all, and the first in a wait for any. A send's ordinal counts from the other end.
Dependencies fold_by_envelope(const Dependencies &all, bool any) {
    Dependencies folded;
    std::map<std::tuple<DependencyKind, LimitReason, SyncKind, Envelope, std::int64_t>, std::size_t>
        places;
    for (const Dependency &next : all) {
        const std::int64_t size = next.kind == DependencyKind::send ? next.bytes : 0;
        const auto [place, is_new] = places.try_emplace(
            {next.kind, next.limit, next.sync, next.envelope(), size}, folded.size());
        if (is_new || !is_message(next)) {
            folded.push_back(next);
            continue;
        }
        Dependency &kept = folded[place->second];
        const std::uint32_t requests = kept.requests + 1;
        const bool is_later = (next.ordinal > kept.ordinal) == (next.kind != DependencyKind::send);
        const std::int64_t bytes = std::max(kept.bytes, next.bytes);
        if (is_later != any) kept = next;
        kept.bytes = bytes;
        kept.requests = requests;
    }
    return folded;
}

// Each receive takes a message of its own. So if fewer messages are under way in a cell than there
// are receives in it, one of them lacks its message. A wait for any needs just one message.
void fold_by_cell(std::span<const Dependency *const> receives, bool any, Dependencies &folded) {
    Dependency all = *receives[0];
    all.tag = any_tag;
    all.ordinal = all.requests = 0;
    std::array<std::uint64_t, SketchedKey::cell_count> in_cell{};
    for (const Dependency *receive : receives) {
        all.requests += receive->requests;
        all.bytes = std::max(all.bytes, receive->bytes);
        if (receive->tag == any_tag) continue;
        for (const std::size_t cell : SketchedKey(all.object, receive->tag).cells)
            in_cell.at(cell) += receive->requests;
    }
    all.ordinal = any ? 1 : all.requests;
    folded.push_back(all);
    if (any || all.peer == any_rank) return;
    all.requests = 0;
    for (all.cell = SketchedKey::row_length; all.cell < in_cell.size(); all.cell++) {
        all.ordinal = in_cell.at(all.cell);
        if (all.ordinal > 0) folded.push_back(all);
    }
}

Dependencies fold_by_peer(const Dependencies &all, bool any) {
    Dependencies folded;
    std::map<Envelope, std::vector<const Dependency *>> by_peer;
    for (const Dependency &next : all) {
        if (next.kind == DependencyKind::receive && !next.is_limited())
            by_peer[{next.object, next.peer}].push_back(&next);
        else
            folded.push_back(next);
    }
    for (const auto &[peer, receives] : by_peer) {
        if (receives.size() > most_tags)
            fold_by_cell(receives, any, folded);
        else
            for (const Dependency *receive : receives) folded.push_back(*receive);
    }
    return folded;
}

} // namespace

void fold_dependencies(Wait &wait) {
    Dependencies &dependencies = wait.dependencies;
    for (const auto fold : {fold_by_envelope, fold_by_peer})
        if (dependencies.size() > many_requests)
            dependencies = fold(dependencies, wait.any_dependency);
    if (dependencies.size() <= many_requests) return;
    // Leaving some out loses a proof at worst, if the last then stands for them.
    std::ranges::stable_partition(dependencies, std::not_fn(&Dependency::is_limited));
    dependencies.resize(many_requests);
    dependencies.back() = {};
    limit_proof(dependencies.back(), LimitReason::too_many_requests);
}

} // namespace exeunt::watch
