// What a rank whose receive or collective has failed asks the others, and what they answer.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::watch {

struct SenderQuery {
    // Asks for the messages to `receiver` that match and are larger than `capacity`.
    struct Receive {
        ObjectId object = no_object; // none for any
        int tag = any_tag;
        std::int64_t capacity = 0;
    };

    int receiver = 0;
    std::vector<Receive> receives = {};
    ObjectId object = no_object; // asks for collective number `ordinal` of this one, if any
    std::uint64_t ordinal = 0;
    int member = 0;          // the receiver's rank in that object
    bool with_lines = false; // that takes long, so only the one sender is asked for them
};

// What a rank sent to the receiver in a collective whose sizes vary.
struct Share {
    int member = 0; // the sender's rank in the object
    std::int64_t bytes = 0;
};

// A message, or a rank's part in a collective.
struct Sent {
    ObjectId object = no_object;
    int tag = any_tag;        // none for a collective
    std::uint64_t number = 0; // among those with its key; 0 if not known
    std::int64_t bytes = 0;
    CallName family = {};
    CallAt made = {};
    std::vector<symbolize::SourceFrame> stack = {}; // see FirstStacks
    std::optional<Share> share = {};
};

} // namespace exeunt::watch
