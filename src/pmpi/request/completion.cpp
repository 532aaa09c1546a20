#include "pmpi/request/completion.hpp"

#include "pmpi/pt2pt/messages.hpp"
#include "pmpi/request/polled_waitall.hpp"
#include "pmpi/request/polling.hpp"

#include <algorithm>
#include <span>

namespace exeunt::pmpi {
namespace {

using watch::Request;

using watch::Waiting;

int source_in_world(const Request &request, int source) {
    if (source < 0) return watch::any_rank;
    if (request.wait.peer != watch::any_rank) return request.wait.peer;
    if (request.peer_map == nullptr) return source;
    // If the communicator has been freed, its whole map was filled in first.
    const int known = request.peer_map->world_rank(source);
    return known != objects::PeerMap::unknown ? known : learn_world_rank(*request.about, source);
}

[[gnu::noinline]] void finish_other(Request &request, const MPI_Status *status) {
    if (status == nullptr || !needs_status(request) || !request.is_receive())
        return complete_request(tracker, request, std::nullopt);
    int cancelled = 0;
    if (request.in_doubt) api.Test_cancelled(status, &cancelled);
    const bool has_source = cancelled == 0 && request.state == Request::State::active;
    complete_request(tracker, request,
                     watch::ReceiveStatus{cancelled != 0,
                                          has_source ? source_in_world(request, status->MPI_SOURCE)
                                                     : watch::any_rank,
                                          status->MPI_TAG});
}

// The records of one call's requests, in the order of its array.
class Claims {
public:
    Claims(Slot &slot, int count, MPI_Request *handles, MPI_Status *&statuses, int status_count)
        : handles_(handles), statuses_(statuses), given_(statuses) {
        const std::size_t size = handles == nullptr ? 0 : std::max(count, 0);
        if (size > few_.size()) many_ = std::make_unique_for_overwrite<Request *[]>(size);
        records_ = {many_ == nullptr ? few_.data() : many_.get(), size};

        if (claim_all(slot) && are_ignored()) [[unlikely]] {
            own_statuses_ = std::make_unique<MPI_Status[]>(status_count);
            statuses = own_statuses_.get();
        }
    }

    ~Claims() {
        statuses_ = given_;
        for (std::size_t index = 0; open_ > 0 && index < records_.size(); index++) {
            Request *request = records_[index];
            if (request == nullptr) continue;
            if (failed_) [[unlikely]]
                write_off_request(tracker, *request, handles_[index] == MPI_REQUEST_NULL);
            else
                watch::Requests::unclaim(*request);
        }
    }
    Claims(const Claims &) = delete;
    Claims &operator=(const Claims &) = delete;

    void succeed() { failed_ = false; }

    void complete(std::size_t index, std::size_t status_index) {
        Request *request = std::exchange(records_[index], nullptr);
        if (request == nullptr) return;
        open_--;
        finish(*request, status_index);
    }

    void complete_every_one() {
        open_ = 0;
        const std::span<Request *> records = records_;
        for (Request *const &request : records)
            if (request != nullptr) finish(*request, &request - records.data());
    }

    int wait_for_all(Slot &slot, Forward forward) const {
        return has_doubtful_ && open_ > 1
                   ? wait_for_all_requests(slot, forward, records_, handles_, statuses_)
                   : block(slot, forward, Waiting::all_requests);
    }

    [[nodiscard]] std::size_t size() const { return records_.size(); }

    // A test also succeeds on null and inactive requests, again and again.
    [[nodiscard]] bool any_is_active() const {
        return std::ranges::any_of(records_, [](const Request *request) {
            return request != nullptr && request->state == Request::State::active;
        });
    }

    // Whether one of them is sure to be complete already.
    [[nodiscard]] bool any_is_untracked() const {
        for (std::size_t index = 0; index < records_.size(); index++)
            if (records_[index] == nullptr && handles_[index] != MPI_REQUEST_NULL) return true;
        return false;
    }

private:
    // Returns whether any needs its status.
    bool claim_all(const Slot &slot) {
        const watch::Requests::Claimer claimer(tracker.requests, slot);
        const MPI_Request *next = handles_;
        std::size_t open = 0;
        bool wants_statuses = false;
        for (Request *&record : std::span(records_)) {
            const Handle handle = to_handle(*next++);
            Request *request = engine::is_shared_request(handle) ? nullptr : claimer.claim(handle);
            record = request;
            if (request == nullptr) continue;
            open++;
            if (is_only_counted(*request)) [[likely]]
                continue;
            wants_statuses |= needs_status(*request);
            has_doubtful_ |= is_polled_alone(*request, records_.size());
        }
        open_ = open;
        return wants_statuses;
    }

    void finish(Request &request, std::size_t status_index) const {
        watch::Ledger::Line *line = request.line;
        if (!is_only_counted(request) || request.persistent) [[unlikely]]
            return finish_other(request, are_ignored() ? nullptr : &statuses_[status_index]);
        watch::Ledger::count_received(*line);
        watch::Requests::remove_plain(request);
    }

    // Every engine gives MPI_STATUSES_IGNORE the same value.
    [[nodiscard]] bool are_ignored() const { return statuses_ == MPI_STATUS_IGNORE; }

    std::array<Request *, 128> few_; // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::unique_ptr<Request *[]> many_;
    std::span<Request *> records_;
    MPI_Request *handles_;
    MPI_Status *&statuses_;
    MPI_Status *given_;
    std::unique_ptr<MPI_Status[]> own_statuses_;
    std::size_t open_ = 0;
    bool has_doubtful_ = false;
    bool failed_ = true;
};

enum class Blocks : bool { no, yes };

int try_all(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *flag,
            MPI_Status *&statuses) {
    Claims claims(slot, count, handles, statuses, count);
    const int error = forward();
    if (error != MPI_SUCCESS) return error;
    claims.succeed();
    if (flag != nullptr && *flag == 0) return error;
    if (claims.any_is_active()) slot.polls().note_progress();
    claims.complete_every_one();
    return error;
}

template <Blocks blocks>
int complete_some(Slot &slot, Forward forward, int count, MPI_Request *handles,
                  const int *completed, const int *indices, MPI_Status *&statuses) {
    Claims claims(slot, count, handles, statuses, completed == nullptr ? 1 : count);
    const int error = blocks == Blocks::no ? forward()
                      : claims.any_is_untracked()
                          ? block_unmodelled(slot, forward, LimitReason::may_be_complete)
                          : block(slot, forward, Waiting::any_request);
    if (error != MPI_SUCCESS) return error;
    claims.succeed();
    const int how_many = completed != nullptr ? *completed : 1; // MPI_UNDEFINED is negative
    for (int nth = 0; nth < how_many; nth++) {
        if (static_cast<std::size_t>(indices[nth]) >= claims.size()) continue;
        if constexpr (blocks == Blocks::no) slot.polls().note_progress();
        claims.complete(indices[nth], nth);
    }
    return error;
}

// These are apart so that the callers' arguments can stay in registers.
[[gnu::cold, gnu::noinline]] int sample_all(Slot &slot, Forward forward, int count,
                                            MPI_Request *handles, const int *flag,
                                            MPI_Status *&statuses) {
    const auto poll = [&] { return try_all(slot, forward, count, handles, flag, statuses); };
    return sample_test(slot, poll, count, handles, flag);
}

[[gnu::cold, gnu::noinline]] int sample_some(Slot &slot, Forward forward, int count,
                                             MPI_Request *handles, const int *completed,
                                             const int *indices, MPI_Status *&statuses,
                                             const int *result) {
    const auto poll = [&] {
        return complete_some<Blocks::no>(slot, forward, count, handles, completed, indices,
                                         statuses);
    };
    return sample_test(slot, poll, count, handles, result);
}

} // namespace

[[gnu::flatten]] int wait_all(Slot &slot, Forward forward, int count, MPI_Request *handles,
                              MPI_Status *&statuses) {
    Claims claims(slot, count, handles, statuses, count);
    const int error = claims.wait_for_all(slot, forward);
    if (error != MPI_SUCCESS) return error;
    claims.succeed();
    claims.complete_every_one();
    return error;
}

[[gnu::flatten]] int test_all(Slot &slot, Forward forward, int count, MPI_Request *handles,
                              const int *flag, MPI_Status *&statuses) {
    if (is_sampled(slot)) [[unlikely]]
        return sample_all(slot, forward, count, handles, flag, statuses);
    return try_all(slot, forward, count, handles, flag, statuses);
}

// With a constant count the compiler drops the loops over the array.
[[gnu::flatten]] int test_one(Slot &slot, Forward forward, MPI_Request *handle, const int *flag,
                              MPI_Status *&status) {
    return test_all(slot, forward, 1, handle, flag, status);
}

[[gnu::flatten]] int wait_some(Slot &slot, Forward forward, int count, MPI_Request *handles,
                               const int *completed, const int *indices, MPI_Status *&statuses) {
    return complete_some<Blocks::yes>(slot, forward, count, handles, completed, indices, statuses);
}

[[gnu::flatten]] int test_some(Slot &slot, Forward forward, int count, MPI_Request *handles,
                               const int *completed, const int *indices, MPI_Status *&statuses,
                               const int *result) {
    if (is_sampled(slot)) [[unlikely]]
        return sample_some(slot, forward, count, handles, completed, indices, statuses, result);
    return complete_some<Blocks::no>(slot, forward, count, handles, completed, indices, statuses);
}

} // namespace exeunt::pmpi
