// Where a thread is that is not blocked in MPI, and what it does there.
#pragma once

#include "symbolize/source.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace exeunt::report {

enum class ThreadActivity : std::uint8_t {
    computes,
    sleeps,
    waits_for_io,
    waits_for_thread, // on a lock, a condition, a join, or anything else that is a futex
    waits_for_child,
    in_system_call, // any other
};

struct ThreadStack {
    ThreadActivity activity = ThreadActivity::computes;
    std::string file;         // that it waits for, such as "/tmp/fifo" or "socket:[4711]"
    std::string library_call; // that frames[0] has called, such as "usleep"
    std::vector<symbolize::SourceFrame> frames; // innermost first; empty if none could be read

    bool operator==(const ThreadStack &) const = default;
};

} // namespace exeunt::report
