// The wait and test families. Their work follows the requests that complete.
#pragma once

#include "pmpi/request/polling.hpp"

namespace exeunt::pmpi {

// Around the engine's part of one such call. If that does not succeed, its requests are written
// off.
class Completion {
public:
    [[gnu::always_inline]] Completion(Slot &slot, int count, const MPI_Request *handles)
        : awaited_(slot.awaited,
                   {handles, handles == nullptr || count < 0 ? 0 : static_cast<std::size_t>(count)},
                   to_handle(MPI_REQUEST_NULL), tracker.requests.started()),
          slot_(slot), handles_(handles) {}
    [[gnu::always_inline]] ~Completion() {
        if (failed_) [[unlikely]]
            write_off(slot_, handles_);
    }
    Completion(const Completion &) = delete;
    Completion &operator=(const Completion &) = delete;

    // Notes the engine's result, and says whether it is a success.
    bool succeeds(int error) {
        failed_ = error != MPI_SUCCESS;
        return !failed_;
    }

    // Returns whether any was active: a test also succeeds on null and inactive requests, again
    // and again.
    static bool complete_all(const Slot &slot, const MPI_Request *variables,
                             const MPI_Status *statuses);

private:
    [[gnu::cold]] static void write_off(const Slot &slot, const MPI_Request *handles);

    watch::AwaitedHandles::Scope<MPI_Request> awaited_;
    const Slot &slot_;
    const MPI_Request *handles_;
    bool failed_ = true;
};

inline bool may_need_statuses() {
    return tracker.requests.statuses_matter && !tracker.requests.are_all_plain();
}

template <class Function>
[[gnu::always_inline]] inline int try_all(Slot &slot, const Function &forward, int count,
                                          const MPI_Request *handles, const int *flag,
                                          const MPI_Status *statuses) {
    Completion completion(slot, count, handles);
    const int error = forward();
    if (completion.succeeds(error) && (flag == nullptr || *flag != 0) &&
        Completion::complete_all(slot, handles, statuses))
        slot.polls().note_progress();
    return error;
}

// Below, `statuses` is the wrapper's own argument, which `forward` reads when it is called.

// All complete together, or with a `flag` that is false, none does.
int wait_all(Slot &slot, Forward forward, int count, MPI_Request *handles, MPI_Status *&statuses);
int test_all(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *flag,
             MPI_Status *&statuses);

template <class Function>
[[gnu::always_inline]] inline int test_one(Slot &slot, const Function &forward, MPI_Request *handle,
                                           const int *flag, MPI_Status *&status) {
    if (is_sampled(slot) || handle == nullptr ||
        (status == MPI_STATUS_IGNORE && may_need_statuses())) [[unlikely]]
        return test_all(slot, copy_of(forward), 1, handle, flag, status);
    return try_all(slot, forward, 1, handle, flag, status);
}

// `indices` names those that completed: `*completed` of them, or without `completed`, one at most.
int wait_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses);
// `*result` is 0 if it has to be tried again.
int test_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses, const int *result);

} // namespace exeunt::pmpi
