// Where another thread of this process is, in all the languages on its stack.
#pragma once

#include "symbolize/frame.hpp"
#include "symbolize/place.hpp"

#include <span>
#include <vector>

namespace exeunt::symbolize {

// The native frames at `pcs`, with the script's frames in place of the interpreter's own.
std::vector<SourceFrame> frames_of_thread(int thread_id, std::span<const std::uint64_t> pcs);

// The same, for a thread in an MPI call that it made at `place`.
std::vector<SourceFrame> frames_of_call(int thread_id, const void *place,
                                        std::span<const std::uint64_t> pcs);

struct CallStack {
    std::vector<SourceFrame> frames; // innermost first
    Exception exception;
};

// Of a thread that sits in an MPI call, which it made at `place`.
CallStack stack_of_call(int thread_id, const void *place, const void *stack_pointer,
                        const void *frame_pointer);

} // namespace exeunt::symbolize
