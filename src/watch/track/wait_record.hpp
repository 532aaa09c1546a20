// What one blocking call or one request waits for, as its thread writes it for the watch to read.
#pragma once

#include "util/relaxed.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch {

struct alignas(8) WaitTraits {
    DependencyKind kind = DependencyKind::unknown;
    Certainty certainty = Certainty::sure;
    SyncKind sync = SyncKind::everyone;
    bool exclusive = false;
    bool granted_only = false;
    bool runs_user_code = false;
    bool does_io = false; // reading or writing a file is progress
    bool naps = false;    // it waits in a loop of ours that sleeps between tests
};

// The fields mean what those of a Dependency do. A writer sets only the ones that its kind uses.
struct WaitRecord {
    Relaxed<WaitTraits> traits;
    Relaxed<ObjectId> object;
    Relaxed<int> peer;
    Relaxed<int> tag;
    Relaxed<std::uint64_t> ordinal;
    Relaxed<std::int64_t> bytes;

    void set_receive(ObjectId on, int source, int with_tag) {
        traits = WaitTraits{.kind = DependencyKind::receive};
        object = on;
        peer = source;
        tag = with_tag;
    }

    void set_send(Certainty certainty, ObjectId on, int destination, int with_tag,
                  std::uint64_t number, std::int64_t size) {
        traits = WaitTraits{.kind = DependencyKind::send, .certainty = certainty};
        object = on;
        peer = destination;
        tag = with_tag;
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

    // So a wait for several requests does not show that this one is incomplete.
    [[nodiscard]] bool may_finish_alone() const {
        const WaitTraits how = traits;
        return how.certainty == Certainty::unless_buffered ||
               (how.kind == DependencyKind::collective && how.sync != SyncKind::everyone);
    }

    [[nodiscard]] Dependency dependency() const {
        const WaitTraits how = traits;
        Dependency dependency{how.kind,         how.certainty,      how.sync, how.exclusive,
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
