// Compares what a member of a collective says of its call with what another expects. A note and its
// expectation may come in either order. Callers hold the lock.
#pragma once

#include "check/channel.hpp"

namespace exeunt::check::agreement {

constexpr int unknown_root = -1;

struct Expectation {
    Note own; // as this rank would have written it
    objects::Reference comm;
    std::shared_ptr<int> outstanding; // counts the expectation until it is met; may be null
};

void expect(int source, Expectation expectation);
void receive_note(const Note &note, int source);

// For the send and receive sides of one rank's own call.
Fault own_sides_differ(Site site, const Contents &sent, const Contents &received);

// When all notes have come: a collective that another member never called.
void raise_unmet(Site finalize);

} // namespace exeunt::check::agreement
