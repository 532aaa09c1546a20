// What can withhold a proof. Each limit has a scope, which the analysis obeys, and a reason, which
// a stall prints.
#pragma once

#include <cstdint>

namespace exeunt::watch {

// A limit on one dependency has no scope of this kind: it is a field of the Dependency.
enum class LimitScope : std::uint8_t {
    rank,           // it may be running code that the watch cannot see
    threads,        // a thread that is neither blocked nor dormant could call MPI
    object,         // the members' counts of its collectives may not be comparable
    messages,       // for those that match, `received` may be low and `sent` high
    unlisted_peers, // messages to and from peers with no shared line may be uncounted
};

// watch/explain/limits.cpp has the words for each.
enum class LimitReason : std::uint8_t {
    none,
    // Of a rank.
    unmodelled_call,
    unseen_handler,
    ranks_may_fail,
    // Of its threads.
    polling,
    other_thread,
    thread_has_timeout,
    thread_in_system_call,
    thread_awaits_signal,
    shared_futex,
    thread_unreadable,
    armed_timer,
    live_child,
    signal_handler,
    engine_thread_runs,
    shared_engine_threads,
    // Of its small sends between nodes.
    network_unseen,
    network_busy,
    // Of an object.
    failed_collective,
    racing_constructors,
    log_being_written,
    // Of messages.
    failed_message,
    handler_ran,
    cancelled,
    unknown_match,
    too_many_freed_receives,
    too_many_peers,
    // Of a dependency.
    other_job,
    unmodelled_wait,
    request_in_doubt,
    may_be_complete,
    lock_may_be_released,
    too_many_requests,
};

} // namespace exeunt::watch
