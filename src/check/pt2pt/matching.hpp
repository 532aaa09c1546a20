// Pairs each receive with the note of the message that it got. Messages with one envelope arrive in
// order and go to the receives in the order of posting (MPI-4.1, 3.5), so the nth note belongs to
// the nth such receive. That is known once the earlier wildcards have shown what they took.
// Callers hold the lock.
#pragma once

#include "check/channel.hpp"
#include "check/data/datatypes.hpp"

namespace exeunt::check::matching {

struct Envelope {
    std::uint64_t comm = 0;
    int source = 0; // a rank of the communicator
    int tag = 0;

    auto operator<=>(const Envelope &) const = default;
    [[nodiscard]] bool is_exact() const { return source != MPI_ANY_SOURCE && tag != MPI_ANY_TAG; }
    [[nodiscard]] bool overlaps(const Envelope &other) const;
};

// A receive's place in the order of posting.
struct Ticket {
    Envelope pattern;
    std::uint64_t number = 0;
};

struct Receipt {
    Site site;
    objects::Reference comm;
    TypedData data; // not valid if there is nothing to compare
    std::optional<std::int64_t> bytes = {};
    std::shared_ptr<const Hazard> hazard = {};
};

Ticket post(const Envelope &pattern);

// The receive took no message.
void withdraw(const Ticket &ticket);

// It took a message with this envelope.
void complete(const Ticket &ticket, const Envelope &got, Receipt receipt);

// Gives up on a communicator, on which the order of messages or receives is no longer known.
void doubt(std::uint64_t comm);

void receive_note(const Note &note, int source);

// When all notes have come. Returns whether there was such a message, and it was suppressed.
bool raise_unreceived(Site finalize);

} // namespace exeunt::check::matching
