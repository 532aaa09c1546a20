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

std::uint64_t number_of(std::uint64_t total, std::uint64_t one_cell, std::uint64_t other_cell) {
    return total << total_shift | (one_cell & short_count_mask) << short_count_bits |
           (other_cell & short_count_mask);
}

// Returns the message's number.
std::uint64_t add(Ledger::SharedLine::Counts &counts, const SketchedKey &key) {
    const auto add_to = [](Relaxed<std::uint64_t> &count, std::uint64_t amount) {
        const std::uint64_t sum = count + amount;
        count = sum;
        return sum;
    };
    add_to(counts.cells[key.cells[0]], key.value);
    return number_of(add_to(counts.total, 1), add_to(counts.cells[key.cells[1]], key.value),
                     add_to(counts.cells[key.cells[2]], key.value));
}

} // namespace

Ledger::~Ledger() {
    for (const std::atomic<SharedLine *> &line : storage_.shared_lines) delete line.load();
}

Ledger::Line *Ledger::search(Envelope key) {
#pragma GCC unroll 4
    for (std::size_t nth = 0; nth < longest_probe; nth++) {
        Line &line = probe(key, nth);
        const ObjectId object = line.object.load(std::memory_order_acquire);
        if (object == no_object) [[unlikely]]
            return claim(key);
        if (line.peer_and_tag != pack(key)) [[likely]]
            continue;
        if (object == key.object) return &line;
    }
    return nullptr;
}

[[gnu::noinline]] Ledger::Line *Ledger::claim(Envelope key) {
    if (!key.is_exact()) return nullptr;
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

[[gnu::noinline]] Ledger::SharedLine *Ledger::shared_line(int peer) {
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

Ledger::Share Ledger::share_of(Envelope key) {
    SharedLine *line = probe(key.peer, 0).load(std::memory_order_acquire);
    if (line == nullptr || line->peer != key.peer) [[unlikely]]
        line = shared_line(key.peer);
    return {line, {key.object, key.tag}};
}

[[gnu::flatten]] std::uint64_t Ledger::search_and_count_sent(Envelope to) {
    if (Line *own = search(to)) return count_sent(*own);
    const auto [line, key] = share_of(to);
    if (line == nullptr) return 0;
    const WriteLock guard(line->writing);
    return add(line->sent, key);
}

[[gnu::flatten]] void Ledger::count_received(const Share &share) {
    if (share.line == nullptr) return;
    const WriteLock guard(share.line->writing);
    add(share.line->received, share.key);
}

std::uint64_t Ledger::sends_since(const Envelope &to, std::uint64_t number) const {
    for (std::size_t nth = 0; nth < longest_probe; nth++)
        if (const Line &line = probe(to, nth); matches(line, to)) return line.sent - number;
    for (std::size_t nth = 0; nth < longest_probe; nth++) {
        const SharedLine *line = probe(to.peer, nth).load(std::memory_order_acquire);
        if (line == nullptr || line->peer != to.peer) continue;
        const SketchedKey key(to.object, to.tag);
        const std::uint64_t now = number_of(line->sent.total, line->sent.cells[key.cells[1]],
                                            line->sent.cells[key.cells[2]]);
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
