// Waiting for a request of our own, while the engine keeps serving other ranks.
#pragma once

#include "pmpi/entry.hpp"

#include <chrono>
#include <thread>

namespace exeunt::pmpi {

// Tests `request` until it completes, or `give_up(time waited)` is true. False if it gave up.
// Only a test is sure to advance this rank's sends and other ranks' one-sided operations. Each of
// those would have to sit out a nap, so it `may_nap` only if no peer can be waiting for one.
template <class GiveUp>
bool wait_with_backoff(MPI_Request &request, bool may_nap, GiveUp give_up) {
    constexpr int tests_in_a_row = 32;
    constexpr std::chrono::microseconds nap{100}; // as in Open MPI's own finalize
    constexpr std::chrono::microseconds wait_before_naps = 16 * nap;
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
        for (int test = 0, done = 0; test < tests_in_a_row; test++)
            if (api.Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0)
                return true;
        const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(
            std::chrono::steady_clock::now() - start);
        if (give_up(waited)) return false;
        if (may_nap && waited >= wait_before_naps) std::this_thread::sleep_for(nap);
    }
}

} // namespace exeunt::pmpi
