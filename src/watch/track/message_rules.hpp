// How a send and a receive are tracked. A message is counted when its send begins and when its
// receive ends, so the ledgers never show fewer under way than there are.
//
// In all the rules, `forward` calls the engine and returns its error code, and `record` takes that
// code and gives the new request's record, or null if there is nothing to wait for. A `Key` is an
// Envelope, or its Ledger::Line, which takes one register to keep across the engine's call.
#pragma once

#include "watch/track/tracker.hpp"

namespace exeunt::watch {

// For a blocked call whose envelope is in the slot.
template <class Function>
[[gnu::always_inline]] inline int block_for_message(Tracker &rank, Slot &slot,
                                                    const Function &forward, Waiting how) {
    return on_failure([&] { return block(slot, forward, how); },
                      [&] {
                          limit_proof(rank.limits.messages(slot.wait.envelope()),
                                      LimitReason::failed_message);
                      });
}

template <class Function>
[[gnu::always_inline]] inline int block_in_send(Tracker &rank, Slot &slot, const Function &forward,
                                                SendMode mode, const Envelope &to,
                                                std::int64_t bytes) {
    slot.wait.set_send(mode, to, 0, bytes); // first, so that nothing is kept across a search
    slot.wait.ordinal = rank.ledger.count_sent(to);
    return block_for_message(rank, slot, forward, Waiting::single);
}

// `number` is from Ledger::count_sent. A persistent send is not counted now, but at each start.
template <class Function, class Record, class Key>
[[gnu::always_inline]] inline int begin_send(Tracker &rank, const Function &forward,
                                             const Record &record, SendMode mode, const Key &to,
                                             std::uint64_t number, std::int64_t bytes) {
    const int error = on_failure(forward, [&] {
        limit_proof(rank.limits.messages(Envelope(to)), LimitReason::failed_message);
    });
    if (Request *request = record(error)) request->wait.set_send(mode, Envelope(to), number, bytes);
    return error;
}

// `count` counts the message that it got.
template <class Function, class Count>
[[gnu::always_inline]] inline int
block_in_receive(Tracker &rank, Slot &slot, const Function &forward, const Envelope &from,
                 const Count &count, Waiting how = Waiting::single) {
    slot.wait.set_receive(from);
    const int error = block_for_message(rank, slot, forward, how);
    if (error == 0) [[likely]]
        count();
    return error;
}

// `record` gives the request its ledger line, if `from` has no wildcard and a line of its own.
template <class Function, class Record, class Key>
[[gnu::always_inline]] inline int begin_receive(Tracker &rank, const Function &forward,
                                                const Record &record, const Key &key,
                                                std::int64_t capacity = 0) {
    const int error = forward();
    if (Request *request = record(error)) [[likely]] {
        const Envelope from(key);
        request->wait.set_receive(from);
        request->wait.bytes = capacity;
        if (std::is_same_v<Key, Envelope> && !from.is_exact()) [[unlikely]]
            rank.requests.statuses_matter = true;
    } else {
        limit_proof(rank.limits.messages(Envelope(key)),
                    error == 0 ? LimitReason::unknown_match : LimitReason::failed_message);
    }
    return error;
}

} // namespace exeunt::watch
