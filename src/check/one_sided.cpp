#include "check/one_sided.hpp"

#include "check/arguments.hpp"
#include "check/data/datatypes.hpp"
#include "check/requests.hpp"
#include "check/threads.hpp"
#include "objects/epochs.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/errors/errors.hpp"
#include "report/wording.hpp"

namespace exeunt::check {

namespace {

using objects::Epochs;

// An epoch may hold millions of operations. Only the first ones have their buffers watched.
constexpr std::size_t most_pending = 4096;

struct Bounds {
    std::int64_t size = 0;
    std::int64_t unit = 1;
};

struct Window {
    std::vector<Bounds> bounds;                             // for each member, if they are known
    std::multimap<int, std::shared_ptr<Operation>> pending; // by target
    std::optional<Site> unfenced; // an operation that only a fence can complete
    std::optional<Site> latest;   // in any epoch, unless some call may have completed it
};

enum class Epoch : std::uint8_t { none, fence, active, passive };

Epoch epoch_for(const Object &window, int target) {
    const Epochs &epochs = *window.comm_state->epochs;
    if (epochs.lock_on(Epochs::all_targets) || epochs.lock_on(target)) return Epoch::passive;
    const auto access = epochs.pscw_epoch(Epochs::Role::access);
    if (!access) return epochs.follows_fence() ? Epoch::fence : Epoch::none;
    MPI_Group group = MPI_GROUP_NULL;
    api.Win_get_group(from_handle<MPI_Win>(window.handle), &group);
    const int world_rank = pmpi::world_ranks(window.instance, group, target + 1).at(target);
    api.Group_free(&group);
    return std::ranges::count(access->world_ranks, world_rank) > 0 ? Epoch::active : Epoch::none;
}

std::string target_text(const Object &window, int target) {
    return "rank " + std::to_string(target) + " of " + label(&window);
}

Fault outside_epoch(Site site, const Object &window, int target, Epoch epoch, bool has_request) {
    if (epoch == Epoch::passive || (epoch != Epoch::none && !has_request)) return std::nullopt;
    const bool is_open = epoch != Epoch::none;
    return Finding{
        "epoch",
        text(site) + " reaches " + target_text(window, target) + " outside " +
            (is_open ? "a passive target epoch" : "an access epoch for it"),
        {label(&window) + " was made by " + text(window.made)},
        is_open
            ? "One-sided calls that return a request need a lock on their target (MPI-4.1, 12.3.5)."
            : "A one-sided call needs an epoch that a fence, a lock or MPI_Win_start has opened "
              "for its target (MPI-4.1, 12.5).",
        {located(site)}};
}

Fault outside_window(Site site, const Object &window, const Access &access,
                     const TypedData &remote) {
    const Locked locked;
    const std::vector<Bounds> &all = state_of<Window>(window).bounds;
    if (all.empty() || remote.contents().bytes == 0) return std::nullopt;
    const Bounds bounds = all.at(access.target);
    const Type &type = remote.type();
    const std::int64_t start = displaced(0, access.displacement, bounds.unit);
    const std::int64_t reach = displaced(0, access.count - 1, type.extent);
    const std::int64_t first =
        displaced(start, 1, type.true_bounds.start + std::min<std::int64_t>(reach, 0));
    const std::int64_t end =
        displaced(start, 1, type.true_bounds.end + std::max<std::int64_t>(reach, 0));
    if (first >= 0 && end <= bounds.size) return std::nullopt;
    return Finding{
        "window-range",
        text(site) + " reaches outside the window at " + target_text(window, access.target),
        {"it touches bytes " + std::to_string(first) + " to " + std::to_string(end - 1) + ": " +
             remote.contents().text() + " at displacement " + std::to_string(access.displacement) +
             ", in units of " + report::counted(bounds.unit, "byte"),
         "the window there has " + report::counted(bounds.size, "byte") + ", and was made by " +
             text(window.made)},
        "The target buffer must lie within the target's window (MPI-4.1, 12.3.1).",
        {located(site)}};
}

// The data moves as if it were sent and received (MPI-4.1, 12.3.1).
Fault sides_differ(Site site, const TypedData &from, const TypedData &to) {
    if (!from.is_valid() || !to.is_valid()) return std::nullopt;
    const Contents sent = from.contents();
    const Contents room = to.contents();
    if (sent.outline.is_opaque || room.outline.is_opaque ||
        (sent.bytes <= room.bytes && !to.type().signature->refuses(sent)))
        return std::nullopt;
    return Finding{mismatch_topic(sent, room),
                   "the origin and target sides of " + text(site) + " differ",
                   {"it moves " + sent.text() + " into " + room.text()},
                   "The two sides must match as a send and its receive do, and the data must fit "
                   "(MPI-4.1, 12.3.1).",
                   {located(site)}};
}

// As for a receive (MPI-4.1, 12.3.1 and 12.3.4).
Fault target_overlaps(Site site, const Access &access, const TypedData &remote) {
    if (!access.origin || !remote.region().overlaps_itself()) return std::nullopt;
    return Finding{"buffer-overlap",
                   text(site) + " writes to a target buffer that overlaps itself",
                   {"its target datatype and count name some bytes more than once"},
                   "The target datatype must not have overlapping entries (MPI-4.1, 12.3.1).",
                   {located(site)}};
}

Fault pending_operation(Site site, const Object &window, std::optional<Site> Window::*which,
                        std::string_view what, std::string_view rule) {
    const Locked locked;
    const std::optional<Site> operation = state_of<Window>(window).*which;
    if (!operation) return std::nullopt;
    return Finding{"epoch",
                   text(site) + " " + std::string(what) + " " + label(&window) +
                       " while an operation on it is pending",
                   {"no synchronization has completed " + text(*operation)},
                   rule,
                   {located(site), located(*operation)}};
}

} // namespace

int make_window(const Call &call, MPI_Comm comm, std::int64_t size, std::int64_t unit,
                const MPI_Win *window) {
    Object *parent = live<Kind::comm>(comm);
    const SoleCollective sole(call.slot, parent);
    const int error = call.action();
    if (error != MPI_SUCCESS || !is_checked_by_all(parent)) return error;
    const Bounds own{size, unit};
    std::vector<Bounds> all(parent->comm_state->size);
    pmpi::wait_on_engine(
        call.slot,
        [&] {
            return api.Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE,
                                 comm);
        },
        parent);
    if (const Locked locked; const Object *made = live<Kind::window>(*window))
        state_of<Window>(*made).bounds = std::move(all);
    return error;
}

int access_window(const Call &call, MPI_Win window, const MPI_Request *request,
                  const Access &access) {
    const Object *record = live<Kind::window>(window);
    if (pmpi::watched(record) == nullptr || access.target < 0 ||
        access.target >= record->comm_state->size)
        return call.action();
    const Site site = call.site();
    const TypedData remote({nullptr, access.count, access.type});
    const TypedData origin =
        access.origin && access.op != MPI_NO_OP ? TypedData(*access.origin) : TypedData();
    const TypedData result = access.result ? TypedData(*access.result) : TypedData();
    const auto operation = std::make_shared<Operation>(site);
    Buffers &buffers = operation->buffers;
    buffers.is_one_sided = true;
    buffers.reads = origin.region();
    buffers.writes = result.region();

    const Epoch epoch = epoch_for(*record, access.target);
    Fault fault = outside_epoch(site, *record, access.target, epoch, request != nullptr);
    if (!fault) fault = outside_window(site, *record, access, remote);
    if (!fault) fault = sides_differ(site, origin, remote);
    if (!fault) fault = sides_differ(site, remote, result);
    if (!fault && access.op && access.count > 0)
        fault = invalid_operator(site, *access.op, access.type,
                                 access.result ? OperatorUse::fetch : OperatorUse::accumulation);
    if (!fault) fault = target_overlaps(site, access, remote);
    if (!fault) fault = buffers.own_overlap();
    if (!fault) fault = buffers.overlap_with_pending(Form::nonblocking);
    if (const int error = unless_refused(record, fault, call.action)) return error;

    const Locked locked;
    Window &state = state_of<Window>(*record);
    if (epoch == Epoch::fence && remote.contents().bytes > 0) state.unfenced = site;
    state.latest = site;
    // Programs often give all atomic operations one result buffer, which they never read.
    if (access.origin) buffers.writes = {};
    if (buffers.reads.empty() && buffers.writes.empty()) return MPI_SUCCESS;
    // Those that their requests have completed make room.
    if (request != nullptr && state.pending.size() == most_pending)
        std::erase_if(state.pending,
                      [](const auto &entry) { return entry.second.use_count() == 1; });
    if (state.pending.size() >= most_pending) return MPI_SUCCESS;
    buffers.hold();
    state.pending.emplace(access.target, operation);
    if (request != nullptr) follow(*request, operation);
    return MPI_SUCCESS;
}

int complete_accesses(const Call &call, MPI_Win window, std::optional<int> target) {
    if (const Locked locked; const Object *record = live<Kind::window>(window)) {
        state_of<Window>(*record).latest.reset();
        auto &pending = state_of<Window>(*record).pending;
        const auto [first, end] =
            target ? pending.equal_range(*target) : std::pair(pending.begin(), pending.end());
        for (auto next = first; next != end; ++next)
            next->second->buffers.verify_and_release(call.site());
        pending.erase(first, end);
    }
    return call.action();
}

int fence_window(const Call &call, MPI_Win window, int assertions) {
    Object *record = live<Kind::window>(window);
    if (record == nullptr) return call.action();
    const SoleCollective sole(call.slot, record);
    Fault fault;
    if ((assertions &
         ~(MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED)) != 0)
        fault = invalid_argument(call.site(), "has the assertion " + std::to_string(assertions),
                                 "A fence takes only MPI_MODE_NOSTORE, MPI_MODE_NOPUT, "
                                 "MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED (MPI-4.1, 12.5.5).");
    else if ((assertions & MPI_MODE_NOPRECEDE) != 0)
        fault = pending_operation(call.site(), *record, &Window::unfenced,
                                  "asserts MPI_MODE_NOPRECEDE for",
                                  "MPI_MODE_NOPRECEDE promises that the fence completes no "
                                  "operation of this rank (MPI-4.1, 12.5.5).");
    {
        const Locked locked;
        state_of<Window>(*record).unfenced.reset();
    }
    return unless_refused(record, fault, [&] { return complete_accesses(call, window); });
}

void before_free(const CallInfo &info, pmpi::Caller caller, const MPI_Win *window) {
    const Object *record = window == nullptr ? nullptr : live<Kind::window>(*window);
    if (record == nullptr) return;
    const pmpi::Entry entry(info, caller, pmpi::When::anytime);
    if (entry.bypasses()) return;
    // The free is refused in an open epoch, which a program that handles errors may expect.
    const bool is_open = record->comm_state->epochs->any_open().has_value();
    if (is_open && !pmpi::is_fatal(Kind::window, record->handle)) return;
    if (const Fault fault = pending_operation(
            entry.slot().site(), *record, is_open ? &Window::latest : &Window::unfenced, "frees",
            "A rank must complete its one-sided operations before it frees the window (MPI-4.1, "
            "12.2.5)."))
        raise(*fault);
    if (const Locked locked; !is_open) state_of<Window>(*record) = {};
}

void raise_unfenced_windows(Site finalize) {
    for (const objects::Reference &reference : objects::registry.newest_first(Kind::window))
        if (const Object *window = reference.get(); window != nullptr && window->is_live())
            if (const Fault fault = pending_operation(
                    finalize, *window, &Window::unfenced, "comes to",
                    "A rank must complete its one-sided operations before MPI_Finalize (MPI-4.1, "
                    "11.2.2)."))
                raise(*fault);
}

} // namespace exeunt::check
