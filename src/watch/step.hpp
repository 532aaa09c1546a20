// What one blocking call or one request waits for, as its thread writes it for the watch to read.
#pragma once

#include "base/relaxed.hpp"
#include "watch/snapshot.hpp"

namespace exeunt::watch {

struct alignas(8) Traits {
    NeedKind kind = NeedKind::unknown;
    Certainty certainty = Certainty::sure;
    Shape shape = Shape::everyone;
    bool exclusive = false;
    bool granted_only = false;
    bool runs_user_code = false;
    bool does_io = false; // reading or writing a file is progress
    bool naps = false;    // it waits in a loop of ours that sleeps between tests
};

// The fields mean what those of a Need do. A writer sets only the ones that its kind uses.
struct Step {
    Relaxed<Traits> traits;
    Relaxed<ObjectId> object;
    Relaxed<int> peer;
    Relaxed<int> tag;
    Relaxed<std::uint64_t> ordinal;
    Relaxed<std::int64_t> bytes;

    void set_receive(ObjectId on, int source, int with_tag) {
        traits = Traits{.kind = NeedKind::receive};
        object = on;
        peer = source;
        tag = with_tag;
    }

    void set_send(Certainty certainty, ObjectId on, int destination, int with_tag,
                  std::uint64_t number, std::int64_t size) {
        traits = Traits{.kind = NeedKind::send, .certainty = certainty};
        object = on;
        peer = destination;
        tag = with_tag;
        ordinal = number;
        bytes = size;
    }

    void set_collective(Traits how, ObjectId on, std::uint64_t number, int root = any_rank) {
        how.kind = NeedKind::collective;
        set(how, on, root);
        ordinal = number;
    }

    void set(Traits how, ObjectId on = no_object, int with_peer = any_rank) {
        traits = how;
        object = on;
        peer = with_peer;
    }

    // So a wait for several requests does not show that this one is incomplete.
    [[nodiscard]] bool may_finish_alone() const {
        const Traits how = traits;
        return how.certainty == Certainty::unless_buffered ||
               (how.kind == NeedKind::collective && how.shape != Shape::everyone);
    }

    [[nodiscard]] Need need() const {
        const Traits how = traits;
        Need need{how.kind,         how.certainty,      how.shape, how.exclusive,
                  how.granted_only, how.runs_user_code, object,    peer};
        if (how.kind == NeedKind::receive || how.kind == NeedKind::send) need.tag = tag;
        if (how.kind == NeedKind::collective || how.kind == NeedKind::send) need.ordinal = ordinal;
        if (how.kind == NeedKind::send) need.bytes = bytes;
        return need;
    }
};

} // namespace exeunt::watch
