// Calls that look without blocking. They pay one test of a flag for the watch, and take the slow
// path here only while it samples them: see watch/track/poll_sampler.hpp.
#pragma once

#include "pmpi/request/requests.hpp"

#include <span>

namespace exeunt::pmpi {

inline bool is_sampled(const Slot &slot) {
    return slot.polls().asked != 0;
}

// In each of these, `poll` makes the whole call, which has failed if it leaves `*result` at 0.
[[gnu::cold]] int sample_test(Slot &slot, Forward poll, int count, const MPI_Request *handles,
                              const int *result);
[[gnu::cold]] int sample_probe(Slot &slot, Forward poll, const Object *comm, int source, int tag,
                               const int *result);
[[gnu::cold]] int sample_window_test(Slot &slot, Forward poll, watch::ObjectId window,
                                     std::span<const int> origins, const int *result);

template <class Function>
int peek_at_requests(Slot &slot, const Function &forward, int count, const MPI_Request *handles,
                     const int *result) {
    if (is_sampled(slot)) [[unlikely]]
        return sample_test(slot, copy_of(forward), count, handles, result);
    return forward();
}

template <class Function>
int try_probe(Slot &slot, const Function &forward, const Object *comm, int source, int tag,
              const int *flag) {
    if (is_sampled(slot)) [[unlikely]]
        return sample_probe(slot, copy_of(forward), comm, source, tag, flag);
    return forward();
}

} // namespace exeunt::pmpi
