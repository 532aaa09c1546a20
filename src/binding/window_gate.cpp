#include "binding/window_gate.hpp"

#include "binding/patient_wait.hpp"
#include "binding/requests.hpp"
#include "binding/world_ranks.hpp"
#include "lifecycle/describe.hpp"
#include "lifecycle/releases.hpp"
#include "lifecycle/watching.hpp"
#include "registry/epochs.hpp"

namespace exeunt::binding {
namespace {

using registry::Epochs;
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
bool wait_for_all(Slot &call, Epochs &epochs) {
    const watch::Blocked blocked(call, watch::Waiting::window_gate);
    auto request = from_handle<MPI_Request>(epochs.gate().request);
    microseconds next_call = first_call_for_help;
    const bool all_came = wait_patiently(request, false, [&](microseconds waited) {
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

void open_gate(Slot &call, Object &window, const Object &comm) {
    if (!lifecycle::job_defers_frees() || window.team->size == 1) return;
    const auto members = from_handle<MPI_Comm>(comm.handle);
    MPI_Comm gate = MPI_COMM_NULL;
    if (wait_on_engine(
            call, [&] { return api.Comm_dup(members, &gate); }, &comm) != MPI_SUCCESS)
        return;
    window.team->epochs->enable_departures(
        to_handle(gate), world_ranks(comm.model, GroupOf(members, GroupOf::Side::local).get()));
}

int free_window(Slot &call, Forward forward, Object &window) {
    Epochs &epochs = *window.team->epochs;
    if (!epochs.allows_departures()) return block(call, forward);
    join(epochs);
    const bool all_came = wait_for_all(call, epochs);
    if (all_came && epochs.gate().parks == 0) {
        close_gate(window);
        return wait_on_engine(call, forward, &window);
    }
    const Site site = users_site(call);
    if (!all_came) lifecycle::note_deferral(objects.facts(window).label, site);
    window.mark_released(site);
    lifecycle::released_teams.push({registry::Reference(window), site});
    return MPI_SUCCESS;
}

void close_gate(Object &window) {
    Epochs &epochs = *window.team->epochs;
    if (!epochs.allows_departures() || epochs.gate().comm == to_handle(MPI_COMM_NULL)) return;
    join(epochs);
    auto request = from_handle<MPI_Request>(epochs.gate().request);
    api.Wait(&request, MPI_STATUS_IGNORE);
    epochs.gate().request = to_handle(request);
    free_in_engine(Kind::comm, std::exchange(epochs.gate().comm, to_handle(MPI_COMM_NULL)));
}

} // namespace exeunt::binding
