#include "watch/track/ledger.hpp"

#include <algorithm>

namespace exeunt::watch {

struct Ledger::SharedLine {
    struct Counts {
        Relaxed<std::uint64_t> total;
        std::array<Relaxed<std::uint64_t>, SketchedKey::cell_count> cells;
    };

    int peer = 0;
    SpinLock writing = {};
    Counts sent = {};
    Counts received = {};
};

namespace {

// Bounds the cost of a message whose key has no line.
constexpr std::size_t longest_probe = 4;

// A shared send's number holds the low bits of the line's total and of two cells' counts.
constexpr unsigned short_count_bits = 12;
constexpr std::uint64_t short_count_mask = (1U << short_count_bits) - 1;
constexpr unsigned total_shift = 2 * short_count_bits;

std::uint64_t number_of(const Ledger::SharedLine::Counts &counts, const SketchedKey &key) {
    return counts.total << total_shift |
           (counts.cells[key.cells[1]] & short_count_mask) << short_count_bits |
           (counts.cells[key.cells[2]] & short_count_mask);
}

} // namespace

Ledger::~Ledger() {
    for (const std::atomic<SharedLine *> &line : storage_.shared_lines) delete line.load();
}

Ledger::Line *Ledger::search(const Envelope &key) {
    for (std::size_t nth = 0; nth < longest_probe; nth++) {
        Line &line = probe(key, nth);
        if (line.object.load(std::memory_order_acquire) == no_object) {
            const WriteLock guard(claiming_);
            if (line.object.load(std::memory_order_relaxed) == no_object) {
                line.peer_and_tag = pack(key);
                line.object.store(key.object, std::memory_order_release);
            }
        }
        if (matches(line, key)) return &line;
    }
    return nullptr;
}

Ledger::SharedLine *Ledger::shared_line(int peer) {
    for (std::size_t nth = 0; nth < longest_probe; nth++) {
        std::atomic<SharedLine *> &place = probe(peer, nth);
        SharedLine *line = place.load(std::memory_order_acquire);
        if (line == nullptr) [[unlikely]] {
            std::unique_ptr<SharedLine> made(new (std::nothrow) SharedLine{peer});
            if (made == nullptr) break;
            if (place.compare_exchange_strong(line, made.get())) return made.release();
        }
        if (line->peer == peer) return line;
    }
    limit_proof(limits_.unlisted_peers(), LimitReason::too_many_peers);
    return nullptr;
}

std::uint64_t Ledger::count_shared(const Envelope &key, Direction direction) {
    SharedLine *line = shared_line(key.peer);
    if (line == nullptr) return 0;
    SharedLine::Counts &counts = direction == Direction::sent ? line->sent : line->received;
    const SketchedKey sketched(key.object, key.tag);
    const WriteLock guard(line->writing);
    counts.total = counts.total + 1;
    for (const std::size_t cell : sketched.cells)
        counts.cells[cell] = counts.cells[cell] + sketched.value;
    return number_of(counts, sketched);
}

std::uint64_t Ledger::sends_since(const Envelope &to, std::uint64_t number) const {
    for (std::size_t nth = 0; nth < longest_probe; nth++)
        if (const Line &line = probe(to, nth); matches(line, to)) return line.sent - number;
    for (std::size_t nth = 0; nth < longest_probe; nth++) {
        const SharedLine *line = probe(to.peer, nth).load(std::memory_order_acquire);
        if (line == nullptr || line->peer != to.peer) continue;
        const std::uint64_t now = number_of(line->sent, {to.object, to.tag});
        const std::uint64_t of_any_key =
            ((now >> total_shift) - (number >> total_shift)) << total_shift >> total_shift;
        if (of_any_key > short_count_mask) return of_any_key; // the cells' counts may have wrapped
        return std::min(((now >> short_count_bits) - (number >> short_count_bits)) &
                            short_count_mask,
                        (now - number) & short_count_mask);
    }
    return UINT32_MAX;
}

std::uint64_t Ledger::total() const {
    std::uint64_t count = 0;
    for (const Line &line : storage_.lines)
        count += line.sent.load(std::memory_order_relaxed) +
                 line.received.load(std::memory_order_relaxed);
    for (const std::atomic<SharedLine *> &place : storage_.shared_lines)
        if (const SharedLine *line = place.load(std::memory_order_acquire))
            count += line->sent.total + line->received.total;
    return count;
}

std::vector<LedgerLine> Ledger::lines() const {
    std::vector<LedgerLine> copy;
    for (const Line &line : storage_.lines) {
        const ObjectId object = line.object.load(std::memory_order_acquire);
        if (object == no_object) continue;
        const Envelope key(line);
        copy.push_back({object, key.peer, key.tag, line.sent.load(std::memory_order_relaxed),
                        line.received.load(std::memory_order_relaxed)});
    }
    // Then ranks with alike traffic list it alike, whatever their peers' numbers.
    std::ranges::sort(copy, {}, [](const LedgerLine &line) {
        return Envelope{line.object, line.peer, line.tag};
    });
    for (const std::atomic<SharedLine *> &place : storage_.shared_lines) {
        const SharedLine *line = place.load(std::memory_order_acquire);
        if (line == nullptr) continue;
        copy.push_back({no_object, line->peer, 0, line->sent.total, line->received.total});
        for (const SharedLine::Counts *counts : {&line->sent, &line->received})
            for (const std::uint64_t cell : counts->cells) copy.back().sketches.push_back(cell);
    }
    return copy;
}

} // namespace exeunt::watch
