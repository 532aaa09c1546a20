// The channel over a tcp-only UCX worker of its own, which one thread drives.
#include "watch/agent/channel/channel.hpp"
#include "watch/agent/channel/fragments.hpp"
#include "watch/agent/channel/ucx_link.hpp"
#include "watch/capture/network.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <poll.h>
#include <thread>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_unread = 4096;
constexpr Time closing_patience = 2s; // only a peer that is stopped or starved uses it up

// UCX 1.13 knows the transport's settings without their prefix, and later versions with it.
constexpr std::array<std::pair<const char *, const char *>, 13> ucx_settings = {{
    {"TLS", "tcp"},
    {"SOCKADDR_TLS_PRIORITY", "tcp"},
    {"RCACHE_ENABLE", "n"},        // it would hook the program's allocator
    {"UNIFIED_MODE", "n"},         // nodes may have different devices
    {"KEEPALIVE_INTERVAL", "inf"}, // nothing is sent while the job moves
    {"KEEPIDLE", "inf"},
    {"TCP_KEEPIDLE", "inf"},
    {"CONN_NB", "y"}, // a dead node must not block the thread
    {"TCP_CONN_NB", "y"},
    {"RESOLVE_REMOTE_EP_ID", "n"}, // the last four are what UcxLink relies on
    {"ZCOPY_THRESH", "inf"},
    {"TX_SEG_SIZE", "8k"},
    {"TCP_TX_SEG_SIZE", "8k"},
}};

class UcxChannel final : public Channel {
public:
    explicit UcxChannel(ChannelSetup setup)
        : ucx_(load_ucx()), setup_(std::move(setup)), assembler_(setup_.token) {}
    UcxChannel(const UcxChannel &) = delete;
    UcxChannel &operator=(const UcxChannel &) = delete;
    ~UcxChannel() override;

    void open();

    [[nodiscard]] std::string address() const override { return address_; }
    void add_contact(const Contact &contact) override;
    void send(int node, std::string bytes) override;
    std::vector<std::string> receive() override;
    std::vector<Contact> contacts() override;

private:
    ucs_status_t create_context(const std::string &devices);
    void serve();
    bool take_outbox();
    bool work();
    void drain();
    void sleep(int timeout_ms) const;
    static ucs_status_t on_message(void *self, const void *header, std::size_t header_size,
                                   void *data, std::size_t size, const ucp_am_recv_param_t *about);

    const Ucx &ucx_;
    ChannelSetup setup_;
    ucp_context_h context_ = nullptr;
    ucp_worker_h worker_ = nullptr;
    int events_ = -1;
    std::string address_;
    std::map<int, UcxLink> links_;
    Assembler assembler_;
    std::atomic<bool> stopping_ = false;
    WorkerThread thread_;

    std::mutex lock_; // for all below
    std::map<int, std::string> addresses_;
    std::vector<std::pair<int, std::string>> outbox_;
    std::vector<std::string> inbox_;
};

ucs_status_t UcxChannel::create_context(const std::string &devices) {
    ucp_config_t *config = nullptr;
    ucx_.check(ucx_.ucp_config_read(nullptr, nullptr, &config), "read its settings");
    for (const auto &[name, value] : ucx_settings) ucx_.ucp_config_modify(config, name, value);
    ucs_status_t status =
        devices.empty() ? UCS_OK : ucx_.ucp_config_modify(config, "NET_DEVICES", devices.c_str());
    ucp_params_t wanted{};
    wanted.field_mask = UCP_PARAM_FIELD_FEATURES;
    wanted.features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;
    if (status == UCS_OK)
        status = ucx_.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &wanted, config, &context_);
    ucx_.ucp_config_release(config);
    return status;
}

// On the caller's thread, which may hold the dynamic loader's lock that UCX's modules need.
void UcxChannel::open() {
    const QuietUcx quiet;
    const SignalsBlocked blocked; // for the thread that UCX may start
    make_default_stack_usable();
    ucs_status_t status = create_context(setup_.devices);
    // An inherited UCX_NET_DEVICES may name no tcp device.
    if (status == UCS_ERR_NO_DEVICE && setup_.devices.empty()) status = create_context("all");
    ucx_.check(status, setup_.devices.empty() ? "use tcp" : "use tcp on EXEUNT_NET_DEVICES");

    ucp_worker_params_t wanted{};
    wanted.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    wanted.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    ucx_.check(ucx_.ucp_worker_create(context_, &wanted, &worker_), "create a worker");
    ucx_.check(ucx_.ucp_worker_get_efd(worker_, &events_), "wait for events");
    set_channel_events(events_);

    ucp_am_handler_param_t handler{};
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB |
                         UCP_AM_HANDLER_PARAM_FIELD_ARG | UCP_AM_HANDLER_PARAM_FIELD_FLAGS;
    handler.id = active_message_id;
    handler.flags = UCP_AM_FLAG_WHOLE_MSG;
    handler.cb = on_message;
    handler.arg = this;
    ucx_.check(ucx_.ucp_worker_set_am_recv_handler(worker_, &handler), "receive messages");

    ucp_address_t *address = nullptr;
    std::size_t size = 0;
    ucx_.check(ucx_.ucp_worker_get_address(worker_, &address, &size), "give its address");
    address_.assign(reinterpret_cast<const char *>(address), size);
    ucx_.ucp_worker_release_address(worker_, address);

    thread_ = start_worker(
        "exeunt-channel", [this] { serve(); }, setup_.on_fault);
}

UcxChannel::~UcxChannel() {
    const QuietUcx quiet;
    if (thread_.joinable()) {
        stopping_ = true;
        ucx_.ucp_worker_signal(worker_);
        thread_.join();
    }
    // A worker with a request in flight, to a node that is stopped, cannot safely be destroyed.
    if (std::ranges::any_of(links_, [](const auto &link) { return link.second.has_request(); }))
        return;
    set_channel_events(-1);
    if (worker_ != nullptr) ucx_.ucp_worker_destroy(worker_);
    if (context_ != nullptr) ucx_.ucp_cleanup(context_);
}

void UcxChannel::add_contact(const Contact &contact) {
    const std::scoped_lock held(lock_);
    addresses_[contact.node] = contact.address;
}

void UcxChannel::send(int node, std::string bytes) {
    const std::scoped_lock held(lock_);
    outbox_.emplace_back(node, std::move(bytes));
    ucx_.ucp_worker_signal(worker_);
}

std::vector<std::string> UcxChannel::receive() {
    const std::scoped_lock held(lock_);
    return std::exchange(inbox_, {});
}

std::vector<Contact> UcxChannel::contacts() {
    const std::scoped_lock held(lock_);
    std::vector<Contact> all;
    all.reserve(addresses_.size());
    for (const auto &[node, address] : addresses_) all.push_back({node, address});
    return all;
}

ucs_status_t UcxChannel::on_message(void *self, const void * /*header*/,
                                    std::size_t /*header_size*/, void *data, std::size_t size,
                                    const ucp_am_recv_param_t *about) {
    auto &channel = *static_cast<UcxChannel *>(self);
    const std::string_view bytes(static_cast<const char *>(data), size);
    if ((about->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0) return UCS_OK;
    try {
        std::optional<std::string> message = channel.assembler_.add(bytes);
        if (!message) return UCS_OK;
        const std::scoped_lock held(channel.lock_);
        if (channel.inbox_.size() < most_unread) channel.inbox_.push_back(std::move(*message));
    } catch (const std::bad_alloc &fault) {
        channel.setup_.on_fault(fault.what());
    }
    channel.setup_.on_arrival();
    return UCS_OK;
}

// Arming consumes a signal, so there is one more look for work between arming and sleeping.
void UcxChannel::serve() {
    const QuietUcx quiet;
    while (!stopping_) {
        if (work()) continue;
        const bool armed = ucx_.ucp_worker_arm(worker_) == UCS_OK;
        if (!take_outbox() && !stopping_) sleep(armed ? -1 : 1);
    }
    drain();
}

bool UcxChannel::take_outbox() {
    const std::scoped_lock held(lock_);
    const bool any = !outbox_.empty();
    const UcxLink::Origin origin{ucx_, worker_, setup_.token, setup_.node};
    for (auto &[node, bytes] : std::exchange(outbox_, {}))
        if (const auto address = addresses_.find(node); address != addresses_.end())
            links_.try_emplace(node, origin)
                .first->second.enqueue(address->second, std::move(bytes));
    return any;
}

// Whether anything happened.
bool UcxChannel::work() {
    bool worked = take_outbox();
    worked |= ucx_.ucp_worker_progress(worker_) != 0;
    for (auto &[node, link] : links_) worked |= link.pump();
    return worked;
}

void UcxChannel::drain() {
    take_outbox();
    for (auto &[node, link] : links_) link.finish();
    const Time deadline = steady_time() + closing_patience;
    while (steady_time() < deadline &&
           std::ranges::any_of(links_, [](const auto &link) { return link.second.busy(); }))
        if (!work()) std::this_thread::sleep_for(100us);
}

void UcxChannel::sleep(int timeout_ms) const {
    pollfd events{events_, POLLIN, 0};
    if (poll(&events, 1, timeout_ms) > 0 && (events.revents & POLLNVAL) != 0)
        throw std::runtime_error("the program has closed the channel's descriptor");
}

} // namespace

std::unique_ptr<Channel> open_ucx_channel(ChannelSetup setup) {
    auto channel = std::make_unique<UcxChannel>(std::move(setup));
    channel->open();
    return channel;
}

} // namespace exeunt::watch::agent
