#include "watch/track/ledger.hpp"

namespace exeunt::watch {
namespace {

// Bounds the cost of a message whose key has no line.
constexpr std::size_t longest_probe = 4;

} // namespace

Ledger::Line *Ledger::find_or_claim(Lines &lines, ObjectId object, std::uint64_t key) {
    const std::size_t first = place(object, key);
    for (std::size_t wait = 0; wait < longest_probe; wait++) {
        Line &line = lines[(first + wait) % places];
        if (line.object.load(std::memory_order_acquire) == no_object) {
            const LockIfConcurrent guard(claiming_);
            if (line.object.load(std::memory_order_relaxed) == no_object) {
                line.peer_and_tag = key;
                line.object.store(object, std::memory_order_release);
            }
        }
        if (matches(line, object, key)) return &line;
    }
    return nullptr;
}

Ledger::Line &Ledger::search(ObjectId object, int peer, int tag) {
    if (Line *line = find_or_claim(exact_, object, pack(peer, tag))) return *line;
    if (Line *line = find_or_claim(by_peer_, other_keys, pack(peer, 0))) return *line;
    full_ = true;
    return overflow_;
}

void Ledger::copy_to(RankState &state) const {
    for (const Lines *lines : {&exact_, &by_peer_}) {
        for (const Line &line : *lines) {
            const ObjectId object = line.object.load(std::memory_order_acquire);
            if (object == no_object) continue;
            const std::uint64_t key = line.peer_and_tag;
            state.ledger.push_back({object == other_keys ? no_object : object,
                                    static_cast<int>(key), static_cast<int>(key >> 32),
                                    line.sent.load(std::memory_order_relaxed),
                                    line.received.load(std::memory_order_relaxed)});
        }
    }
    state.ledger_full = full_;
    state.ledger_inexact = inexact_;
}

} // namespace exeunt::watch
