#include "pmpi/init/engine_ops.hpp"

#include "lifecycle/watching.hpp"
#include "pmpi/comm/world_ranks.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/pt2pt/messages.hpp"
#include "pmpi/request/backoff_wait.hpp"
#include "pmpi/rma/one_sided.hpp"
#include "pmpi/rma/win_free.hpp"
#include "util/settings.hpp"

#include <numeric>

namespace exeunt::pmpi {
namespace {

MPI_Comm whole_job() {
    return from_handle<MPI_Comm>(job_comm);
}

std::vector<std::uint64_t> gather_all(MPI_Comm comm, std::span<const std::uint64_t> words) {
    int size = 0;
    api.Comm_size(comm, &size);
    const int own = static_cast<int>(words.size());
    std::vector<int> counts(size);
    api.Allgather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, comm);
    std::vector<int> starts(size);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::vector<std::uint64_t> all(starts.back() + counts.back());
    // Some engines take two null buffers for one, and refuse them.
    const std::uint64_t nothing = 0;
    api.Allgatherv(words.empty() ? &nothing : words.data(), own, MPI_UINT64_T, all.data(),
                   counts.data(), starts.data(), MPI_UINT64_T, comm);
    return all;
}

bool peers_may_need_progress() {
    bool any_active = false;
    tracker.requests.visit([&](const watch::Request &request) {
        any_active |= request.state == watch::Request::State::active;
    });
    return any_active || has_unattended_sends || registry.count(Kind::window) > 0;
}

MPI_Win tolerant(const Object &window) {
    const auto handle = from_handle<MPI_Win>(window.handle);
    note_handler(MPI_ERRORS_RETURN);
    api.Win_set_errhandler(handle, MPI_ERRORS_RETURN);
    return handle;
}

} // namespace

void CommMembers::sum(std::span<std::uint64_t> words) {
    const auto reduce = [&] {
        return api.Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()),
                             MPI_UINT64_T, MPI_SUM, from_handle<MPI_Comm>(comm_.handle));
    };
    if (comm_.comm_state->size > 1) wait_on_engine(slot_, reduce, &comm_);
}

std::vector<std::uint64_t> CommMembers::concatenate(std::span<const std::uint64_t> words) {
    return gather_all(from_handle<MPI_Comm>(comm_.handle), words);
}

void PmpiEngineOps::sum(std::span<std::uint64_t> words) {
    const std::uint64_t ordinal =
        tracker.finalize_log.enter({&calls::Finalize}, slot_.frame.return_address);
    const bool may_nap = !peers_may_need_progress();
    slot_.wait.set_collective({.naps = may_nap}, watch::finalize_barrier_id, ordinal);
    const watch::Blocked blocked(slot_);
    MPI_Request request = MPI_REQUEST_NULL;
    api.Iallreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_UINT64_T,
                   MPI_SUM, whole_job(), &request);
    wait_with_backoff(request, may_nap, [](auto /*waited*/) { return false; });
}

std::vector<std::uint64_t> PmpiEngineOps::concatenate(std::span<const std::uint64_t> words) {
    return gather_all(whole_job(), words);
}

void PmpiEngineOps::send(int rank, std::string_view bytes) {
    api.Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, 0, whole_job());
}

std::string PmpiEngineOps::receive(int rank) {
    MPI_Status status;
    int size = 0;
    api.Probe(rank, 0, whole_job(), &status);
    api.Get_count(&status, MPI_BYTE, &size);
    std::string bytes(size, '\0');
    api.Recv(bytes.data(), size, MPI_BYTE, rank, 0, whole_job(), MPI_STATUS_IGNORE);
    return bytes;
}

void PmpiEngineOps::finish_checks() {
    if (state.is_checked()) hides_messages_ = checker.finish(slot_);
}

std::optional<lifecycle::EngineOps::Message> PmpiEngineOps::unreceived_on(Object &comm) {
    const auto handle = from_handle<MPI_Comm>(comm.handle);
    const auto next = [&]() -> std::optional<Message> {
        int found = 0;
        MPI_Status status;
        const int error = api.Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, handle, &found, &status);
        return error != MPI_SUCCESS || found == 0
                   ? std::nullopt
                   : std::optional(Message{status.MPI_SOURCE, status.MPI_TAG});
    };
    const ErrorsReturn aside(handle); // it may have been revoked
    const std::optional<Message> first = next();
    if (!first || !settings().cleanup) return hides_messages_ ? std::nullopt : first;

    // MPICH 5 fails finalize over such messages. They are received into no space at all, which
    // the engine calls an error, because a sender's buffer may be gone.
    char nowhere = 0;
    for (auto message = first; message; message = next())
        api.Recv(&nowhere, 0, MPI_BYTE, message->source, message->tag, handle, MPI_STATUS_IGNORE);
    return hides_messages_ ? std::nullopt : first;
}

void PmpiEngineOps::unlock(Object &window, int target) {
    const bool all = target == objects::Epochs::all_targets;
    unlock_window(
        slot_,
        [&] {
            return all ? api.Win_unlock_all(tolerant(window))
                       : api.Win_unlock(target, tolerant(window));
        },
        &window, all ? every_target : target);
}

void PmpiEngineOps::fence(Object &window) {
    wait_on_engine(
        slot_, [&] { return api.Win_fence(MPI_MODE_NOSUCCEED, tolerant(window)); }, &window);
}

void PmpiEngineOps::free(Object &object) {
    const auto free_it = [&] {
        if (object.kind == Kind::comm) learn_all_world_ranks(object);
        if (object.kind == Kind::file)
            api.File_set_errhandler(from_handle<MPI_File>(object.handle), MPI_ERRORS_RETURN);
        if (object.kind == Kind::window) {
            close_win_free_barrier(object);
            tolerant(object);
        }
        return free_in_engine(object.kind, object.handle);
    };
    if (object.comm_state == nullptr)
        free_it();
    else
        wait_on_engine(slot_, free_it, &object);
}

void PmpiEngineOps::free_quarantined_handles() {
    for (const Kind kind : {Kind::comm, Kind::datatype})
        for (const Handle quarantined : registry.drain_quarantine(kind))
            free_in_engine(kind, quarantined);
}

int PmpiEngineOps::finalize_engine() {
    close_numbering(objects::world_instance);
    free_in_engine(Kind::comm, job_comm);
    const int error = api.Finalize();
    if (!state.usable()) engine::after_last_finalize();
    return error;
}

} // namespace exeunt::pmpi
