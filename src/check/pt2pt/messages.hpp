// Point to point: standard sends become synchronous, and each message is preceded by a note.
#pragma once

#include "check/call.hpp"

namespace exeunt::check {

// One side of a call.
struct Message {
    Data data;
    int peer = MPI_PROC_NULL;
    int tag = 0;
};

// A standard or ready send `may_buffer`.
int send(const Call &call, Form form, bool may_buffer, const Message &out, MPI_Comm comm,
         MPI_Request *request);
int receive(const Call &call, const Message &in, MPI_Comm comm, MPI_Status *&status);
int post_receive(const Call &call, Form form, const Message &in, MPI_Comm comm,
                 const MPI_Request *request);

// One that `replaces` has one buffer for both sides.
int exchange(const Call &call, bool replaces, const Message &out, const Message &in, MPI_Comm comm,
             MPI_Status *&status);
int post_exchange(const Call &call, bool replaces, const Message &out, const Message &in,
                  MPI_Comm comm, const MPI_Request *request);

// Without a `flag` it blocks.
int matched_probe(const Call &call, int source, int tag, MPI_Comm comm, const int *flag,
                  const MPI_Message *message, MPI_Status *&status);

// With a `request` it does not block.
int matched_receive(const Call &call, const Data &data, const MPI_Message *message,
                    const MPI_Request *request);

// For messages that a probe has matched, in finalize.
void raise_unreceived_matches(Site finalize);

} // namespace exeunt::check
