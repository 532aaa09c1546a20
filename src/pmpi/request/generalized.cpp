#include "pmpi/request/generalized.hpp"

namespace exeunt::pmpi {
namespace {

// A callback that ends in an MPI call jumps there, and so would seem to be the engine calling
// itself. The engine is therefore given stand-ins that mark the user's code.
//
// An engine's Fortran binding has it call them with Fortran's arguments instead. In either
// language these are the state and at most two more words, which are passed on unread.
using AnyCallback = int(void *state, void *second, void *third);

struct UsersRequest {
    attr::Function query;
    attr::Function free;
    attr::Function cancel;
    void *state;
};

template <attr::Function UsersRequest::*which>
int stand_in(void *state, void *second, void *third) {
    auto *users = static_cast<UsersRequest *>(state);
    const std::unique_ptr<UsersRequest> last_use(which == &UsersRequest::free ? users : nullptr);
    Slot &slot = watch::own_slot();
    slot.unblock();
    const watch::InUserCode user(slot);
    return reinterpret_cast<AnyCallback *>(users->*which)(users->state, second, third);
}

template <class To, class From>
To *retyped(From *function) {
    return reinterpret_cast<To *>(reinterpret_cast<attr::Function>(function));
}

} // namespace

int begin_generalized(Slot &slot, Forward forward, MPI_Grequest_query_function *query,
                      MPI_Grequest_free_function *free, MPI_Grequest_cancel_function *cancel,
                      void *state, MPI_Request *request) {
    if (query == nullptr || free == nullptr || cancel == nullptr)
        return begin_unmodelled_request(slot, forward, request);
    auto users = std::make_unique<UsersRequest>(UsersRequest{
        retyped<void()>(query), retyped<void()>(free), retyped<void()>(cancel), state});
    const auto start = [&] {
        return api.Grequest_start(
            retyped<MPI_Grequest_query_function>(stand_in<&UsersRequest::query>),
            retyped<MPI_Grequest_free_function>(stand_in<&UsersRequest::free>),
            retyped<MPI_Grequest_cancel_function>(stand_in<&UsersRequest::cancel>), users.get(),
            request);
    };
    const int error = begin_unmodelled(slot, start, LimitReason::unmodelled_wait, request);
    if (error == MPI_SUCCESS) static_cast<void>(users.release());
    return error;
}

int begin_unmodelled_request(Slot &slot, Forward forward, MPI_Request *request) {
    limit_proof(tracker.limits.whole_rank(), LimitReason::unmodelled_call);
    return begin_unmodelled(slot, forward, LimitReason::unmodelled_wait, request);
}

} // namespace exeunt::pmpi
