#include "watch/agent/channel/ucx_link.hpp"

#include "watch/agent/channel/fragments.hpp"

namespace exeunt::watch::agent {

namespace {

constexpr std::size_t most_unsent = 256; // a stopped node reads nothing
constexpr ucp_request_param_t plain{};

} // namespace

void UcxLink::enqueue(const std::string &address, std::string message) {
    if (address != address_) {
        address_ = address;
        moved_ = true;
        queue_.clear();
    }
    if (queue_.size() < most_unsent && message.size() <= longest_message)
        queue_.push_back(std::move(message));
}

bool UcxLink::pump() {
    bool worked = false;
    while (step()) worked = true;
    return worked;
}

bool UcxLink::step() {
    if (request_ != nullptr) {
        const ucs_status_t status = origin_.ucx.ucp_request_check_status(request_);
        if (status == UCS_INPROGRESS) return false;
        origin_.ucx.ucp_request_free(std::exchange(request_, nullptr));
        failed_ |= status != UCS_OK;
    } else if (std::exchange(moved_, false)) {
        disconnect();
    } else if (failed_) {
        queue_.clear(); // the next message connects afresh
        disconnect();
    } else if (!queue_.empty()) {
        endpoint_ == nullptr ? connect() : send_fragment();
    } else if (std::exchange(confirm_, false) && endpoint_ != nullptr) {
        track(flush());
    } else {
        return false;
    }
    return true;
}

void UcxLink::connect() {
    ucp_ep_params_t wanted{};
    wanted.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    wanted.address = reinterpret_cast<const ucp_address_t *>(address_.data());
    wanted.err_handler = {
        [](void *failed, ucp_ep_h, ucs_status_t) { *static_cast<bool *>(failed) = true; },
        &failed_};
    if (origin_.ucx.ucp_ep_create(origin_.worker, &wanted, &endpoint_) == UCS_OK) return;
    endpoint_ = nullptr;
    failed_ = true;
}

void UcxLink::send_fragment() {
    fragment_ = cut_fragment(origin_.token, origin_.node, queue_.front(), offset_);
    ucs_status_ptr_t outcome = send(UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL);
    if (UCS_PTR_STATUS(outcome) == UCS_ERR_NO_RESOURCE) {
        // Either the transport is busy, or this UCX has no immediate protocol for the size.
        outcome = flush();
        if (outcome != nullptr) {
            track(outcome);
            return;
        }
        outcome = send(0);
    }
    track(outcome);
    offset_ += fragment_payload;
    if (offset_ < queue_.front().size()) return;
    queue_.pop_front();
    offset_ = 0;
}

ucs_status_ptr_t UcxLink::send(std::uint32_t flags) {
    ucp_request_param_t how{};
    how.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS | flags;
    how.flags = UCP_AM_SEND_FLAG_EAGER;
    return origin_.ucx.ucp_am_send_nbx(endpoint_, active_message_id, nullptr, 0, fragment_.data(),
                                       fragment_.size(), &how);
}

ucs_status_ptr_t UcxLink::flush() {
    return origin_.ucx.ucp_ep_flush_nbx(endpoint_, &plain);
}

void UcxLink::track(ucs_status_ptr_t outcome) {
    if (UCS_PTR_IS_PTR(outcome)) request_ = outcome;
    failed_ |= UCS_PTR_IS_ERR(outcome);
}

void UcxLink::disconnect() {
    offset_ = 0;
    if (endpoint_ != nullptr)
        track(origin_.ucx.ucp_ep_close_nbx(std::exchange(endpoint_, nullptr), &plain));
    failed_ = false;
}

} // namespace exeunt::watch::agent
