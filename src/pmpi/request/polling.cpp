#include "pmpi/request/polling.hpp"

#include "pmpi/pt2pt/messages.hpp"

namespace exeunt::pmpi {
namespace {

using watch::PolledSite;
using watch::ThreadTime;

// A longer array is noted once in a sample, since that costs as much as the test.
constexpr int short_array = 64;

template <class Fill>
int sample(Slot &slot, Forward poll, const int *result, const Fill &fill) {
    watch::PollSampler &sampler = slot.sampler;
    sampler.enter(slot.polls(), slot.read_sequence(), ThreadTime::now());
    const int error = poll();
    if (error == MPI_SUCCESS && result != nullptr && *result == 0 && sampler.takes_notes())
        sampler.note_failure(users_site(slot), slot.frame.stack_pointer, fill);
    sampler.leave(slot.polls(), slot.read_sequence(), ThreadTime::now());
    return error;
}

} // namespace

int sample_test(Slot &slot, Forward poll, int count, const MPI_Request *handles,
                const int *result) {
    return sample(slot, poll, result, [&](PolledSite &site, bool seen_in_sample) {
        if (seen_in_sample && count > short_array) return;
        for (const MPI_Request &handle : std::span(handles, count))
            tracker.requests.visit_with_handle(
                to_handle(handle),
                [&](const watch::Request &request) { site.requests.insert(request.sequence); });
    });
}

int sample_probe(Slot &slot, Forward poll, const Object *comm, int source, int tag,
                 const int *result) {
    const Envelope from = envelope(comm, source, tag);
    return sample(slot, poll, result,
                  [&](PolledSite &site, bool /*seen_in_sample*/) { site.messages.insert(from); });
}

int sample_window_test(Slot &slot, Forward poll, watch::ObjectId window,
                       std::span<const int> origins, const int *result) {
    return sample(slot, poll, result, [&](PolledSite &site, bool /*seen_in_sample*/) {
        for (const int origin : origins)
            site.messages.insert({window, origin, watch::complete_tag});
    });
}

} // namespace exeunt::pmpi
