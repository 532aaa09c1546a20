#include "pmpi/rma/win_free.hpp"

#include "lifecycle/releases.hpp"
#include "lifecycle/watching.hpp"
#include "objects/epochs.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/request/backoff_wait.hpp"
#include "pmpi/request/requests.hpp"
#include "watch/capture/describe.hpp"

namespace exeunt::pmpi {
namespace {

using objects::Epochs;
using std::chrono::microseconds;

// The watch is asked to look after this long, and again each time that the wait has doubled.
constexpr microseconds first_call_for_help{500};

// The gate is a reduction. Its result tells every member alike whether one of them may have left.
void join(Epochs &epochs) {
    if (!epochs.join_gate()) return;
    Epochs::Gate &gate = epochs.gate();
    MPI_Request request = MPI_REQUEST_NULL;
    api.Iallreduce(&gate.parks_here, &gate.parks, 1, MPI_INT, MPI_MAX,
                   from_handle<MPI_Comm>(gate.comm), &request);
    gate.request = to_handle(request);
}

// False if the watch has let this rank leave.
bool wait_for_all(Slot &slot, Epochs &epochs) {
    const watch::Blocked blocked(slot, watch::Waiting::win_free_barrier);
    auto request = from_handle<MPI_Request>(epochs.gate().request);
    microseconds next_call = first_call_for_help;
    const bool all_came = wait_with_backoff(request, false, [&](microseconds waited) {
        if (waited >= next_call) {
            next_call = 2 * waited;
            lifecycle::hurry_watch();
        }
        return epochs.may_leave();
    });
    epochs.gate().request = to_handle(request);
    return all_came;
}

} // namespace

void open_win_free_barrier(Slot &slot, Object &window, const Object &comm) {
    if (!lifecycle::job_defers_frees() || window.comm_state->size == 1) return;
    const auto members = from_handle<MPI_Comm>(comm.handle);
    MPI_Comm gate = MPI_COMM_NULL;
    if (wait_on_engine(
            slot, [&] { return api.Comm_dup(members, &gate); }, &comm) != MPI_SUCCESS)
        return;
    window.comm_state->epochs->enable_departures(
        to_handle(gate), world_ranks(comm.instance, GroupOf(members, GroupOf::Side::local).get()));
}

int free_window(Slot &slot, Forward forward, Object &window) {
    Epochs &epochs = *window.comm_state->epochs;
    if (!epochs.allows_departures()) return block(slot, forward);
    join(epochs);
    const bool all_came = wait_for_all(slot, epochs);
    if (all_came && epochs.gate().parks == 0) {
        close_win_free_barrier(window);
        return wait_on_engine(slot, forward, &window);
    }
    const Site site = users_site(slot);
    if (!all_came) watch::note_deferral(registry.facts(window).label, site);
    window.mark_released(site);
    lifecycle::released_collectively.push({objects::Reference(window), site});
    return MPI_SUCCESS;
}

void close_win_free_barrier(Object &window) {
    Epochs &epochs = *window.comm_state->epochs;
    if (!epochs.allows_departures() || epochs.gate().comm == to_handle(MPI_COMM_NULL)) return;
    join(epochs);
    auto request = from_handle<MPI_Request>(epochs.gate().request);
    api.Wait(&request, MPI_STATUS_IGNORE);
    epochs.gate().request = to_handle(request);
    free_in_engine(Kind::comm, std::exchange(epochs.gate().comm, to_handle(MPI_COMM_NULL)));
}

} // namespace exeunt::pmpi
