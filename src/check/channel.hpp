// The notes that ranks send each other beside the program's messages. They travel on Exeunt's own
// communicator, where the program cannot see them. Callers hold the lock, except for the last two.
#pragma once

#include "check/findings.hpp"

namespace exeunt::check {

struct Note {
    enum class Kind : std::uint8_t {
        place,      // the line of a call, the first time that a note to this rank names it
        message,    // a message follows
        doubt,      // messages and their notes may no longer pair up
        collective, // its sender has entered one: what all must pass alike
        part,       // of a collective: what the receiver of the note gets from its sender
    };

    Kind kind = Kind::place;
    std::uint8_t op = 0;
    bool in_place = false;
    int sender = 0; // a rank of the communicator for a message, and otherwise of the job
    int tag_or_root = 0;
    std::uint32_t family = 0;
    std::uint64_t object = 0;
    std::uint64_t ordinal = 0; // of a collective on `object`
    std::uint64_t clock = 0;   // Lamport's: higher than that of every note that led up to this one
    const CallSite *place = nullptr;
    Contents contents = {};
};

namespace channel {

// Gets each note with its place made local, and its sender's rank in the job.
using Receiver = void (*)(const Note &note, int source);

MPI_Comm whole_job();

void open(Receiver receiver);

// Never blocks.
void send(int world_rank, Note note);

// That of the next note that is sent, if none comes first.
std::uint64_t next_clock();

// Passes on one note, if one has come.
bool poll();

// Collective: returns once every note that was sent to this rank has been passed on.
void drain();
void close();

} // namespace channel

} // namespace exeunt::check
