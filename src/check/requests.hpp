// The life of an operation, from its call to the wait or test that completes it.
#pragma once

#include "check/data/buffers.hpp"

namespace exeunt::check {

// All but `await` are called under the lock.
class Operation {
public:
    explicit Operation(Site site) { buffers.site = site; }
    virtual ~Operation() = default;
    Operation(const Operation &) = delete;
    Operation &operator=(const Operation &) = delete;

    // Before and after the call that hands it to the engine.
    virtual void begin() {}
    virtual void end_call() {}

    // Before a wait that cannot return without its request. It may block.
    virtual void await(Slot & /*slot*/, const MPI_Request & /*request*/) {}

    // Exactly one of these follows `begin`. There is no status if the request was freed.
    virtual void finish(const MPI_Status * /*status*/) {}
    virtual void fail() {}

    virtual void cancel() {}

    Buffers buffers;
    bool needs_status = false;
    bool is_collective = false;

    // The mode has made it synchronous, and otherwise it would have been complete at once.
    bool is_held_back = false;
};

// Runs `action`, which is the operation in that form. A blocking one's status is `*status`, which
// is the wrapper's own argument.
int perform(Form form, const std::shared_ptr<Operation> &operation, const Object *object,
            Fault fault, Forward action, const MPI_Request *request, MPI_Status **status = nullptr);

// For a request that the engine has just returned.
void follow(MPI_Request request, const std::shared_ptr<Operation> &operation);

int start(const Call &call, int count, MPI_Request *handles);

// Without a `flag` it blocks.
int complete_all(const Call &call, int count, MPI_Request *handles, const int *flag,
                 MPI_Status *&statuses);

// Without `completed` it is at most one.
int complete_some(const Call &call, int count, MPI_Request *handles, const int *completed,
                  const int *indices, MPI_Status *&statuses);

// If `result` comes out above zero, the program may know any of them to be complete.
int peek(const Call &call, int count, const MPI_Request *handles, const int *result);
int free_request(const Call &call, const MPI_Request *handle);
int cancel_request(const Call &call, const MPI_Request *handle);

} // namespace exeunt::check
