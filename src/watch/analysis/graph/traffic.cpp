#include "watch/analysis/graph/traffic.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

// More received than sent means that the counts are wrong, so anything may be under way.
Bounds difference(std::uint64_t sent, std::uint64_t received) {
    const auto count =
        static_cast<std::int64_t>(std::min<std::uint64_t>(sent - received, unbounded));
    return {count < unbounded ? count : 0, count};
}

bool matches(const LedgerLine &line, const Dependency &pattern) {
    if (line.object != pattern.object) return false;
    if (pattern.cell == Dependency::no_cell)
        return pattern.tag == any_tag || pattern.tag == line.tag;
    return std::ranges::count(SketchedKey(line.object, line.tag).cells, pattern.cell) > 0;
}

} // namespace

// What one rank has counted of the messages that it sent to one peer, or received from it.
class Traffic::End {
public:
    End(int of_rank, const RankState &owner, std::span<const LedgerLine *const> lines, bool sends)
        : rank(of_rank), own(lines), owner_(owner), sends_(sends) {
        if (lines.empty() || lines[0]->object != no_object) return;
        shared = lines[0];
        own = lines.subspan(1);
    }

    [[nodiscard]] const LedgerLine *find(ObjectId object, int tag) const {
        const auto key_of = [](const LedgerLine *line) {
            return std::pair(line->object, line->tag);
        };
        const auto found = std::ranges::equal_range(own, std::pair(object, tag), {}, key_of);
        return found.empty() ? nullptr : found.front();
    }
    [[nodiscard]] std::uint64_t count(const LedgerLine *line) const {
        return line == nullptr ? 0 : sends_ ? line->sent : line->received;
    }
    [[nodiscard]] bool has_uncounted() const {
        return shared == nullptr && owner_.is_limited(LimitScope::unlisted_peers);
    }
    // Whether `count(line)` is all that there was with that key. `line` may be null.
    [[nodiscard]] bool knows(const LedgerLine *line) const {
        return line != nullptr || (count(shared) == 0 && !has_uncounted());
    }

    // Adds the messages of the keys that `other` does not count apart, each `sign` times.
    // False if the shared line came without a sketch.
    bool add_residue(const End &other, std::uint64_t sign, std::uint64_t &total,
                     KeySketch &cells) const {
        for (const LedgerLine *line : own) {
            if (other.knows(other.find(line->object, line->tag))) continue;
            const SketchedKey key(line->object, line->tag);
            total += sign * count(line);
            for (const std::size_t cell : key.cells)
                cells.at(cell) += sign * count(line) * key.value;
        }
        if (shared == nullptr) return true;
        total += sign * count(shared);
        if (shared->sketches.size() != 2 * cells.size()) return false;
        for (std::size_t cell = 0; cell < cells.size(); cell++)
            cells.at(cell) += sign * shared->sketches[sends_ ? cell : cells.size() + cell];
        return true;
    }

    int rank;
    std::span<const LedgerLine *const> own;
    const LedgerLine *shared = nullptr;

private:
    const RankState &owner_;
    bool sends_;
};

Traffic::End Traffic::end_of(int rank, int peer, bool sends) {
    if (!lines_.built()) {
        const std::span<const AlikeRanks> runs = snapshot_.runs();
        lines_ = Buckets<const LedgerLine *>(runs.size(), [&](auto add) {
            for (std::size_t run = 0; run < runs.size(); ++run)
                for (const LedgerLine &line : runs[run].common.ledger) add(run, &line);
        });
        for (std::size_t run = 0; run < runs.size(); ++run)
            std::ranges::sort(lines_[run], {}, [](const LedgerLine *line) {
                return std::tuple(line->peer, line->object, line->tag);
            });
    }
    const auto lines =
        std::ranges::equal_range(lines_[snapshot_.run_index(rank)],
                                 snapshot_.common_peer(rank, peer), {}, &LedgerLine::peer);
    return {rank, snapshot_.common(rank), {lines.begin(), lines.end()}, sends};
}

Traffic::Residue Traffic::residue_of(const End &from, const End &to) {
    Residue residue;
    std::uint64_t total = 0;
    const bool sketched = from.add_residue(to, 1, total, residue.cells);
    residue.has_sketch = to.add_residue(from, UINT64_MAX, total, residue.cells) && sketched &&
                         total <= SketchedKey::count_mask;
    residue.total = difference(total, 0).most;
    return residue;
}

// Each key has zero or more under way, so a cell's count bounds every key in it. If the cell is a
// multiple of the key's value, that key is alone there.
Bounds Traffic::in_residue(const End &from, const End &to, const Dependency &pattern) {
    if (from.has_uncounted()) return {0, unbounded};
    const auto [place, is_new] = residues_.try_emplace(std::pair(from.rank, to.rank));
    Residue &residue = place->second;
    if (is_new) residue = residue_of(from, to);

    Bounds bounds = {0, residue.total};
    if (!residue.has_sketch) return bounds;
    const SketchedKey key(pattern.object, pattern.tag);
    const auto bound_by = [&](std::size_t cell) {
        const std::uint64_t count = residue.cells.at(cell) & SketchedKey::count_mask;
        bounds.most = std::min(bounds.most, static_cast<std::int64_t>(count));
        return residue.cells.at(cell) == count * key.value && !to.has_uncounted();
    };
    bound_by(key.cells[SketchedKey::object_row]);
    if (pattern.cell < SketchedKey::cell_count) bound_by(pattern.cell);
    if (pattern.tag == any_tag) return bounds;
    if (std::ranges::count_if(key.cells, bound_by) > 0) bounds.least = bounds.most;
    return bounds;
}

Bounds Traffic::under_way(int sender, int receiver, const Dependency &pattern) {
    const End from = end_of(sender, receiver, true);
    const End to = end_of(receiver, sender, false);
    if (pattern.tag != any_tag) {
        const LedgerLine *sent = from.find(pattern.object, pattern.tag);
        const LedgerLine *received = to.find(pattern.object, pattern.tag);
        return from.knows(sent) && to.knows(received)
                   ? difference(from.count(sent), to.count(received))
                   : in_residue(from, to, pattern);
    }
    Bounds bounds =
        from.knows(nullptr) && to.knows(nullptr) ? Bounds{} : in_residue(from, to, pattern);
    for (const LedgerLine *sent : from.own) {
        if (!matches(*sent, pattern)) continue;
        const LedgerLine *received = to.find(sent->object, sent->tag);
        if (to.knows(received)) bounds += difference(sent->sent, to.count(received));
    }
    return bounds;
}

std::span<const int> Traffic::senders_to(int receiver) {
    if (!senders_.built()) {
        end_of(receiver, receiver, true); // sorts the lines by peer
        senders_ = Buckets<int>(snapshot_.size(), [&](auto add) {
            for (const int sender : snapshot_.ranks()) {
                int last = any_rank;
                for (const LedgerLine *line : lines_[snapshot_.run_index(sender)]) {
                    const int peer = snapshot_.own_peer(sender, line->peer);
                    if (std::exchange(last, peer) != peer && snapshot_.has(peer)) add(peer, sender);
                }
            }
        });
    }
    return senders_[receiver];
}

std::int64_t Traffic::backlog(int receiver) {
    if (backlogs_.empty()) {
        backlogs_.resize(snapshot_.size());
        for (const int owner : snapshot_.ranks()) {
            for (const LedgerLine &line : snapshot_.common(owner).ledger) {
                const int peer = snapshot_.own_peer(owner, line.peer);
                // A running rank sends no ledger to offset what was received from it.
                if (!snapshot_.has(peer) || snapshot_.common(peer).ledger.empty()) continue;
                backlogs_[peer] = static_cast<std::int64_t>(backlogs_[peer] + line.sent);
                backlogs_[owner] = static_cast<std::int64_t>(backlogs_[owner] - line.received);
            }
        }
    }
    return std::clamp<std::int64_t>(backlogs_[receiver], 0, unbounded);
}

} // namespace exeunt::watch::analysis
