#include "pmpi/rma/win_free.hpp"

#include "deferred_free/deferred_free.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/request/backoff_wait.hpp"
#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {
namespace {

class EngineBarrier final : public deferred_free::BarrierOps {
    Handle begin_maximum(Handle comm, const int *own, int *result) override {
        MPI_Request request = MPI_REQUEST_NULL;
        api.Iallreduce(own, result, 1, MPI_INT, MPI_MAX, from_handle<MPI_Comm>(comm), &request);
        return to_handle(request);
    }

    bool wait_unless(Handle &handle, const GiveUp &give_up) override {
        auto request = from_handle<MPI_Request>(handle);
        const bool done = wait_with_backoff(request, false, std::cref(give_up));
        handle = to_handle(request);
        return done;
    }

    void wait_and_free(Handle handle, Handle comm) override {
        auto request = from_handle<MPI_Request>(handle);
        api.Wait(&request, MPI_STATUS_IGNORE);
        free_in_engine(Kind::comm, comm);
    }
};

} // namespace

void open_win_free_barrier(Slot &slot, Object &window, const Object &comm) {
    if (!deferred_free::wants_barrier(window)) return;
    const auto members = from_handle<MPI_Comm>(comm.handle);
    MPI_Comm copy = MPI_COMM_NULL;
    if (wait_on_engine(
            slot, [&] { return api.Comm_dup(members, &copy); }, &comm) != MPI_SUCCESS)
        return;
    deferred_free::open_barrier(
        window, to_handle(copy),
        world_ranks(comm.instance, GroupOf(members, GroupOf::Side::local).get()));
}

int free_window(Slot &slot, Forward forward, Object &window) {
    if (!deferred_free::has_barrier(window)) return block(slot, forward);
    EngineBarrier ops;
    return deferred_free::pass_barrier(ops, slot, window, [&] { return users_site(slot); })
               ? wait_on_engine(slot, forward, &window)
               : MPI_SUCCESS;
}

void close_win_free_barrier(Object &window) {
    EngineBarrier ops;
    if (deferred_free::has_barrier(window)) deferred_free::close_barrier(ops, window);
}

} // namespace exeunt::pmpi
