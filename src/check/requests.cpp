#include "check/requests.hpp"

#include "check/arguments.hpp"
#include "generated/unchecked.hpp"

#include <chrono>

namespace exeunt::check {

namespace {

struct Record {
    std::shared_ptr<Operation> operation;
    bool is_persistent = false;
    bool is_active = false;
    std::uint64_t claim = 0;      // of the wait, test or free that it is in
    const Slot *holder = nullptr; // of that claim

    // A send that is held back and that the engine cannot cancel. The program must see it complete.
    bool lags = false;

    void fail() {
        operation->buffers.release();
        if (std::exchange(is_active, false)) operation->fail();
    }
};

using RecordPointer = std::shared_ptr<Record>;

struct Table {
    std::unordered_map<Handle, RecordPointer> records;
    std::uint64_t claims = 0;

    // Those with the engine's shared request, whose buffers are pending for the program even so.
    std::vector<std::shared_ptr<Operation>> sharing;
};

constexpr std::size_t most_sharing = 4096;

RecordPointer find(MPI_Request handle) {
    const Locked locked;
    const auto &records = immortal<Table>().records;
    const auto found = records.find(to_handle(handle));
    return found == records.end() ? nullptr : found->second;
}

// For a call that may end the request. A shared one may stand for any operation that has it.
RecordPointer find_to_end(MPI_Request handle) {
    if (!engine::is_shared_request(to_handle(handle))) return find(handle);
    const Locked locked;
    for (const auto &operation : std::exchange(immortal<Table>().sharing, {}))
        operation->buffers.release();
    return nullptr;
}

// Another thread may have been given the handle since.
void forget(MPI_Request handle, const RecordPointer &record) {
    if (find(handle) == record) immortal<Table>().records.erase(to_handle(handle));
}

void add(MPI_Request handle, Record record) {
    RecordPointer &place = immortal<Table>().records[to_handle(handle)];
    const RecordPointer older = std::exchange(place, std::make_shared<Record>(std::move(record)));
    if (older != nullptr && older->claim == 0) older->fail(); // it ended out of sight
}

// Calls `begin`, `end_call` and, if `action` fails or its error handler throws, `fail`.
int begin_all(std::span<Operation *const> operations, Forward action) {
    int error = MPI_ERR_UNKNOWN;
    for (const Locked locked; Operation * operation : operations) operation->begin();
    const ScopeExit end([&] {
        const Locked locked;
        for (Operation *operation : operations) {
            operation->end_call();
            if (error != MPI_SUCCESS) operation->fail();
        }
    });
    return error = action();
}

// The records of the requests in one wait or test.
class Claims {
public:
    Claims(Slot &slot, int count, MPI_Request *handles, MPI_Status *&statuses, int status_count)
        : slot_(slot), handles_(handles), statuses_(statuses), given_(statuses) {
        const Locked locked;
        const std::uint64_t claim = ++immortal<Table>().claims;
        bool needs_statuses = false;
        for (int index = 0; handles != nullptr && index < count; index++) {
            RecordPointer record = find_to_end(handles[index]);
            if (record == nullptr || !(record->is_active || record->lags)) continue;
            // The engine has completed that one for another thread, and has used its handle again.
            if (record->claim != 0 && record->holder != &slot) continue;
            record->holder = &slot;
            if (std::exchange(record->claim, claim) == claim) {
                fault = invalid_argument(slot.site(),
                                         "is given the request of " +
                                             text(record->operation->buffers.site) + " twice",
                                         "A request must not appear twice in the array of a wait "
                                         "or test (MPI-4.1, 3.7.5).");
                continue;
            }
            needs_statuses |= record->operation->needs_status;
            entries_.push_back({index, handles[index], std::move(record)});
            // This request is complete, and not cancelled.
            if (entries_.back().record->lags)
                api.Isend(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &handles[index]);
        }
        if (!needs_statuses || statuses != MPI_STATUS_IGNORE) return;
        own_statuses_.resize(status_count);
        statuses = own_statuses_.data();
    }

    ~Claims() {
        statuses_ = given_;
        const Locked locked;
        for (Entry &entry : entries_) {
            Record &record = *entry.record;
            MPI_Request &handle = handles_[entry.index];
            record.claim = 0;
            if (record.lags) {
                const bool is_gone = handle == MPI_REQUEST_NULL && !record.is_persistent;
                api.Wait(&handle, MPI_STATUS_IGNORE);
                handle = entry.handle;
                if (is_gone) unchecked::Request_free(slot_, &handle);
            }
            if (failed) record.fail(); // it may or may not be over
            if (handle != MPI_REQUEST_NULL) continue;
            record.fail(); // unless it is complete
            forget(entry.handle, entry.record);
        }
    }

    Claims(const Claims &) = delete;
    Claims &operator=(const Claims &) = delete;

    void await_all() const {
        for (const Entry &entry : entries_) entry.record->operation->await(slot_, entry.handle);
    }

    void complete_all() const {
        const Locked locked;
        for (const Entry &entry : entries_) complete(entry, entry.index);
    }

    void complete(int index, int status_index) const {
        const Locked locked;
        const auto entry = std::ranges::lower_bound(entries_, index, {}, &Entry::index);
        if (entry != entries_.end() && entry->index == index) complete(*entry, status_index);
    }

    Fault fault;
    bool failed = true;

private:
    struct Entry {
        int index;
        MPI_Request handle;
        RecordPointer record;
    };

    void complete(const Entry &entry, int status_index) const {
        if (!std::exchange(entry.record->is_active, false)) return;
        Operation &operation = *entry.record->operation;
        operation.buffers.verify_and_release(slot_.site());
        operation.finish(operation.needs_status ? &statuses_[status_index] : nullptr);
    }

    Slot &slot_;
    MPI_Request *handles_;
    MPI_Status *&statuses_;
    MPI_Status *given_;
    std::vector<MPI_Status> own_statuses_;
    std::vector<Entry> entries_;
};

Fault misuse_of_collective(const Call &call, const RecordPointer &record) {
    if (record == nullptr || !record->is_active || !record->operation->is_collective)
        return std::nullopt;
    return invalid_argument(
        call.site(), "is given the pending request of " + text(record->operation->buffers.site),
        "The request of a collective must not be cancelled, or freed while it is active (MPI-4.1, "
        "6.12).");
}

// An engine that can cancel a send may have to ask the receiver.
bool completes_soon(MPI_Request request) {
    using namespace std::chrono_literals;
    int flag = 0;
    for (const auto end = std::chrono::steady_clock::now() + 10ms;
         flag == 0 && std::chrono::steady_clock::now() < end;)
        api.Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    return flag != 0;
}

} // namespace

void follow(MPI_Request request, const std::shared_ptr<Operation> &operation) {
    const Locked locked;
    if (!engine::is_shared_request(to_handle(request)))
        return add(request, {.operation = operation, .is_active = true});
    operation->finish(nullptr);
    if (auto &sharing = immortal<Table>().sharing; sharing.size() < most_sharing)
        sharing.push_back(operation);
    else
        operation->buffers.release();
}

int perform(Form form, const std::shared_ptr<Operation> &operation, const Object *object,
            Fault fault, Forward action, const MPI_Request *request, MPI_Status **status) {
    if (!fault) fault = operation->buffers.own_overlap();
    if (!fault && form != Form::persistent) fault = operation->buffers.overlap_with_pending(form);
    MPI_Status own;
    const bool lends_status = status != nullptr && *status == MPI_STATUS_IGNORE;
    if (lends_status) *status = &own;
    const ScopeExit take_back([&] {
        if (lends_status) *status = MPI_STATUS_IGNORE;
    });
    return unless_refused(object, fault, [&] {
        Operation *const only = operation.get();
        if (const int error = form == Form::persistent ? action() : begin_all({&only, 1}, action))
            return error;
        const Locked locked;
        if (form == Form::persistent) {
            add(*request, {.operation = operation, .is_persistent = true});
        } else if (form == Form::blocking) {
            operation->finish(status == nullptr ? nullptr : *status);
        } else {
            operation->buffers.hold();
            follow(*request, operation);
        }
        return MPI_SUCCESS;
    });
}

int start(const Call &call, int count, MPI_Request *handles) {
    std::vector<RecordPointer> records;
    std::vector<Operation *> operations;
    Fault fault;
    for (int index = 0; handles != nullptr && index < count; index++) {
        const RecordPointer record = find(handles[index]);
        if (record == nullptr || !record->is_persistent) continue;
        if (std::exchange(record->lags, false))
            unchecked::Wait(call.slot, &handles[index], MPI_STATUS_IGNORE);
        const Locked locked;
        Buffers &buffers = record->operation->buffers;
        if (record->is_active) {
            fault = invalid_argument(call.site(),
                                     "starts the request of " + text(buffers.site) +
                                         ", which is still active",
                                     "A persistent request must be completed before it is started "
                                     "again (MPI-4.1, 3.9).");
            record->fail();
        }
        buffers.started = call.site();
        if (!fault) fault = buffers.overlap_with_pending(Form::persistent);
        buffers.hold();
        records.push_back(record);
        operations.push_back(record->operation.get());
    }
    ScopeExit failed([&] {
        for (Operation *operation : operations) operation->buffers.release();
    });
    return unless_refused(nullptr, fault, [&] {
        if (const int error = begin_all(operations, call.action)) return error;
        failed.dismiss();
        for (const Locked locked; const RecordPointer &record : records) record->is_active = true;
        return MPI_SUCCESS;
    });
}

int complete_all(const Call &call, int count, MPI_Request *handles, const int *flag,
                 MPI_Status *&statuses) {
    Claims claims(call.slot, count, handles, statuses, count);
    if (flag == nullptr) claims.await_all();
    if (const int error = unless_refused(nullptr, claims.fault, call.action)) return error;
    claims.failed = false;
    if (flag == nullptr || *flag != 0) claims.complete_all();
    return MPI_SUCCESS;
}

int complete_some(const Call &call, int count, MPI_Request *handles, const int *completed,
                  const int *indices, MPI_Status *&statuses) {
    Claims claims(call.slot, count, handles, statuses, completed == nullptr ? 1 : count);
    if (const int error = unless_refused(nullptr, claims.fault, call.action)) return error;
    claims.failed = false;
    for (int nth = 0; nth < (completed == nullptr ? 1 : *completed); nth++)
        claims.complete(indices[nth], nth);
    return MPI_SUCCESS;
}

int peek(const Call &call, int count, const MPI_Request *handles, const int *result) {
    const int error = call.action();
    const Locked locked;
    for (int index = 0; error == MPI_SUCCESS && *result > 0 && index < count; index++)
        if (const RecordPointer record = find_to_end(handles[index]))
            record->operation->buffers.verify_and_release(call.site());
    return error;
}

int free_request(const Call &call, const MPI_Request *handle) {
    const RecordPointer record = handle == nullptr ? nullptr : find_to_end(*handle);
    if (record == nullptr) return call.action();
    MPI_Request freed = *handle;
    {
        const Locked locked;
        record->claim = ++immortal<Table>().claims;
        record->holder = &call.slot;
    }
    const int error = unless_refused(nullptr, misuse_of_collective(call, record), call.action);
    const Locked locked;
    record->claim = 0;
    if (error != MPI_SUCCESS) return error;
    record->operation->buffers.release();
    if (std::exchange(record->is_active, false)) record->operation->finish(nullptr);
    forget(freed, record);
    return error;
}

int cancel_request(const Call &call, const MPI_Request *handle) {
    const RecordPointer record = handle == nullptr ? nullptr : find_to_end(*handle);
    if (record == nullptr) return call.action();
    MPI_Request request = *handle;
    bool may_lag = false;
    if (const Locked locked; record->is_active) {
        record->operation->buffers.release();
        record->operation->cancel();
        may_lag = record->operation->is_held_back && record->claim == 0;
    }
    const int error = unless_refused(nullptr, misuse_of_collective(call, record), call.action);
    if (error == MPI_SUCCESS && may_lag && !completes_soon(request)) {
        const Locked locked;
        record->lags = record->claim == 0;
    }
    return error;
}

} // namespace exeunt::check
