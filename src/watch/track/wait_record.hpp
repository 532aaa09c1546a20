// What one blocking call or one request waits for, as its thread writes it for the watch to read.
#pragma once

#include "util/relaxed.hpp"
#include "watch/schema/rank_state.hpp"

namespace exeunt::watch {

struct alignas(8) WaitTraits {
    DependencyKind kind = DependencyKind::engine;
    LimitReason limit = LimitReason::none;
    SyncKind sync = SyncKind::everyone;
    bool exclusive = false;
    bool granted_only = false;
    bool runs_user_code = false;
    bool does_io = false; // reading or writing a file is progress
    bool naps = false;    // it waits in a loop of ours that sleeps between tests
};

enum class SendMode : std::uint8_t { standard, synchronous, buffered };

// The fields mean what those of a Dependency do, but a send's `ordinal` is what the ledger returned
// for it. A writer sets only the ones that its kind uses.
struct WaitRecord {
    Relaxed<WaitTraits> traits;
    Relaxed<ObjectId> object;
    Relaxed<int> peer;
    Relaxed<int> tag;
    Relaxed<std::uint64_t> ordinal;
    Relaxed<std::int64_t> bytes;

    void set_receive(const Envelope &from) {
        set({.kind = DependencyKind::receive}, from.object, from.peer);
        tag = from.tag;
    }

    void set_send(SendMode mode, const Envelope &to, std::uint64_t number, std::int64_t size) {
        set({.kind = DependencyKind::send,
             .limit = mode == SendMode::buffered ? LimitReason::may_be_complete : LimitReason::none,
             .sync = mode == SendMode::standard ? SyncKind::loose : SyncKind::everyone},
            to.object, to.peer);
        tag = to.tag;
        ordinal = number;
        bytes = size;
    }

    void set_collective(WaitTraits how, ObjectId on, std::uint64_t number, int root = any_rank) {
        how.kind = DependencyKind::collective;
        set(how, on, root);
        ordinal = number;
    }

    void set(WaitTraits how, ObjectId on = no_object, int with_peer = any_rank) {
        traits = how;
        object = on;
        peer = with_peer;
    }

    [[nodiscard]] DependencyKind kind() const { return traits.get().kind; }
    [[nodiscard]] Envelope envelope() const { return {object, peer, tag}; }

    // If so, a wait for several requests does not show that this one is incomplete.
    [[nodiscard]] bool may_finish_alone() const { return traits.get().sync != SyncKind::everyone; }

    [[nodiscard]] Dependency dependency() const {
        const WaitTraits how = traits;
        Dependency dependency{how.kind,         how.limit,          how.sync, how.exclusive,
                              how.granted_only, how.runs_user_code, object,   peer};
        if (how.kind == DependencyKind::receive || how.kind == DependencyKind::send)
            dependency.tag = tag;
        if (how.kind == DependencyKind::collective || how.kind == DependencyKind::send)
            dependency.ordinal = ordinal;
        if (how.kind == DependencyKind::send) dependency.bytes = bytes;
        return dependency;
    }
};

} // namespace exeunt::watch
