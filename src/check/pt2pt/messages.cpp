#include "check/pt2pt/messages.hpp"

#include "check/arguments.hpp"
#include "check/pt2pt/matching.hpp"
#include "check/requests.hpp"
#include "generated/unchecked.hpp"
#include "pmpi/comm/world_ranks.hpp"

#include <list>

namespace exeunt::check {

namespace {

using matching::Envelope;

// Every engine copies a message of this size when its send begins.
constexpr std::int64_t eager_bytes = 4000;

// The envelopes of the calls that threads are in. The engine may see two of these in either order.
class Racers {
public:
    using Entry = std::optional<std::list<Envelope>::iterator>;

    // Returns whether it races with another.
    bool enter(const Envelope &envelope, Entry &entry) {
        if (!concurrent) return false;
        const bool races = std::ranges::any_of(
            all_, [&](const Envelope &other) { return other.overlaps(envelope); });
        entry = all_.insert(all_.end(), envelope);
        return races;
    }

    void leave(Entry &entry) {
        if (entry) all_.erase(*std::exchange(entry, std::nullopt));
    }

private:
    std::list<Envelope> all_;
};

struct Matched {
    matching::Ticket ticket;
    Envelope got;
    matching::Receipt receipt;
};

struct Shared {
    Racers senders;
    Racers receivers;
    std::unordered_map<Handle, Matched> matched; // by a probe, and not yet received
};

Shared &shared() {
    return immortal<Shared>();
}

std::optional<std::int64_t> bytes_in(const MPI_Status &status) {
    MPI_Count bytes = MPI_UNDEFINED;
    api.Get_elements_x(&status, MPI_BYTE, &bytes);
    return bytes < 0 ? std::nullopt : std::optional<std::int64_t>(bytes);
}

bool is_cancelled(const MPI_Status &status) {
    int flag = 0;
    api.Test_cancelled(&status, &flag);
    return flag != 0;
}

// A send, a receive, or one of each.
class Transfer : public Operation {
public:
    Transfer(Site site, MPI_Comm comm) : Operation(site), comm_(live<Kind::comm>(comm)) {
        buffers.is_message = is_checked_by_all(comm_);
    }

    [[nodiscard]] const Object *comm() const { return comm_; }

    // Whether the engine is going to take it, and its peer is checked too.
    [[nodiscard]] bool is_sound_send() const { return out_ && out_->is_valid; }
    [[nodiscard]] bool is_sound_receive() const { return in_ && in_->receipt.data.is_valid(); }
    [[nodiscard]] std::int64_t bytes_sent() const { return out_->note.contents.bytes; }

    void add_send(const Message &message) {
        if (message.peer == MPI_PROC_NULL) return;
        const TypedData data(message.data);
        buffers.reads = data.region();
        if (!is_checked_by_all(comm_) || !pmpi::is_peer(comm_, message.peer) ||
            !is_valid_tag(message.tag))
            return;
        out_ = {{.kind = Note::Kind::message,
                 .sender = comm_->comm_state->rank,
                 .tag_or_root = message.tag,
                 .object = comm_->comm_state->id,
                 .place = &located(buffers.site),
                 .contents = data.contents()},
                pmpi::world_rank(*comm_, message.peer),
                data.is_valid()};
    }

    void add_receive(const Message &message) {
        if (message.peer == MPI_PROC_NULL) return;
        const TypedData data(message.data);
        buffers.writes = data.region();
        if (!is_checked_by_all(comm_) ||
            (message.peer != MPI_ANY_SOURCE && !pmpi::is_peer(comm_, message.peer)) ||
            (message.tag != MPI_ANY_TAG && !is_valid_tag(message.tag)))
            return;
        in_ = {{{comm_->comm_state->id, message.peer, message.tag}},
               {buffers.site, objects::Reference(*comm_), data}};
        needs_status = true;
    }

    void begin() override {
        was_cancelled_ = false;
        if (out_) {
            if (shared().senders.enter(
                    {out_->note.object, out_->world_rank, out_->note.tag_or_root}, out_->racer))
                doubt_send();
            if (out_->is_valid) channel::send(out_->world_rank, out_->note);
        }
        if (in_) {
            if (shared().receivers.enter(in_->ticket.pattern, in_->racer))
                matching::doubt(in_->ticket.pattern.comm);
            in_->ticket = matching::post(in_->ticket.pattern);
        }
    }

    void end_call() override {
        if (out_) shared().senders.leave(out_->racer);
        if (in_) shared().receivers.leave(in_->racer);
        if (out_ && !out_->is_valid) doubt_send(); // the engine may have taken it all the same
    }

    void finish(const MPI_Status *status) override {
        if (!in_) return;
        in_->receipt.hazard = std::exchange(buffers.hazard, nullptr);
        const Envelope &pattern = in_->ticket.pattern;
        if (status == nullptr && (!pattern.is_exact() || was_cancelled_))
            return matching::doubt(pattern.comm);
        if (status == nullptr) return matching::complete(in_->ticket, pattern, in_->receipt);
        if (was_cancelled_ && is_cancelled(*status)) return matching::withdraw(in_->ticket);
        in_->receipt.bytes = bytes_in(*status);
        matching::complete(in_->ticket, {pattern.comm, status->MPI_SOURCE, status->MPI_TAG},
                           in_->receipt);
        in_->receipt.bytes.reset();
    }

    void fail() override {
        if (out_) doubt_send();
        if (in_) matching::doubt(in_->ticket.pattern.comm);
    }

    void cancel() override {
        was_cancelled_ = true;
        if (out_) doubt_send();
    }

    // For a matched probe, which takes the message and leaves its receipt to a later call.
    void finish_probe(const MPI_Message *message, const MPI_Status &status) {
        if (!in_) return;
        if (message == nullptr) return matching::withdraw(in_->ticket);
        in_->receipt.bytes = bytes_in(status);
        shared().matched.insert_or_assign(
            to_handle(*message),
            Matched{in_->ticket,
                    {in_->ticket.pattern.comm, status.MPI_SOURCE, status.MPI_TAG},
                    in_->receipt});
    }

private:
    struct Outgoing {
        Note note;
        int world_rank = 0;
        bool is_valid = false;
        Racers::Entry racer = {};
    };

    struct Incoming {
        matching::Ticket ticket;
        matching::Receipt receipt;
        Racers::Entry racer = {};
    };

    void doubt_send() const {
        channel::send(
            out_->world_rank,
            {.kind = Note::Kind::doubt, .object = out_->note.object, .place = out_->note.place});
    }

    Object *comm_; // only for the call that makes it
    std::optional<Outgoing> out_;
    std::optional<Incoming> in_;
    bool was_cancelled_ = false;
};

// No engine buffers a message whose count needs more than an int.
bool can_synchronize(const Call &call, const Transfer &transfer, const Message &out) {
    return transfer.is_sound_send() && out.data.count <= INT32_MAX &&
           !may_return_early(call.site());
}

int send_synchronously(Slot &slot, Form form, const Message &out, MPI_Comm comm,
                       MPI_Request *request) {
    const auto &[buffer, count, type] = out.data;
    if (form == Form::blocking)
        return unchecked::Ssend(slot, buffer, count, type, out.peer, out.tag, comm);
    return (form == Form::persistent ? unchecked::Ssend_init : unchecked::Issend)(
        slot, buffer, count, type, out.peer, out.tag, comm, request);
}

int exchange_synchronously(Slot &slot, bool replaces, Message out, const Message &in, MPI_Comm comm,
                           MPI_Status *status) {
    std::vector<char> copy;
    if (replaces) {
        int size = 0;
        api.Pack_size(out.data.count, out.data.type, comm, &size);
        copy.resize(size + 1);
        int used = 0;
        api.Pack(out.data.buffer, out.data.count, out.data.type, copy.data(), size, &used, comm);
        out.data = {copy.data(), used, MPI_PACKED};
    }
    MPI_Request request = MPI_REQUEST_NULL;
    if (const int error = send_synchronously(slot, Form::nonblocking, out, comm, &request))
        return error;
    const int error = unchecked::Recv(slot, const_cast<void *>(in.data.buffer), in.data.count,
                                      in.data.type, in.peer, in.tag, comm, status);
    const int error_of_send = unchecked::Wait(slot, &request, MPI_STATUS_IGNORE);
    return error != MPI_SUCCESS ? error : error_of_send;
}

Fault invalid_tags(const Call &call, const Message &out, const Message &in) {
    const Fault fault = invalid_tag(call.site(), out.tag);
    return fault || in.tag == MPI_ANY_TAG ? fault : invalid_tag(call.site(), in.tag);
}

std::shared_ptr<Transfer> make_transfer(const Call &call, bool replaces, const Message &out,
                                        const Message &in, MPI_Comm comm) {
    auto transfer = std::make_shared<Transfer>(call.site(), comm);
    transfer->add_send(out);
    transfer->add_receive(in);
    if (replaces && in.peer != MPI_PROC_NULL) transfer->buffers.reads = {};
    return transfer;
}

} // namespace

int send(const Call &call, Form form, bool may_buffer, const Message &out, MPI_Comm comm,
         MPI_Request *request) {
    const auto transfer = make_transfer(call, false, out, {}, comm);
    const bool synchronizes = may_buffer && can_synchronize(call, *transfer, out);
    transfer->is_held_back = synchronizes && transfer->bytes_sent() <= eager_bytes;
    const auto action = [&] {
        return synchronizes ? send_synchronously(call.slot, form, out, comm, request)
                            : call.action();
    };
    return perform(form, transfer, transfer->comm(), invalid_tags(call, out, {}), action, request);
}

int receive(const Call &call, const Message &in, MPI_Comm comm, MPI_Status *&status) {
    return exchange(call, false, {}, in, comm, status);
}

int post_receive(const Call &call, Form form, const Message &in, MPI_Comm comm,
                 const MPI_Request *request) {
    const auto transfer = make_transfer(call, false, {}, in, comm);
    return perform(form, transfer, transfer->comm(), invalid_tags(call, {}, in), call.action,
                   request);
}

int exchange(const Call &call, bool replaces, const Message &out, const Message &in, MPI_Comm comm,
             MPI_Status *&status) {
    const auto transfer = make_transfer(call, replaces, out, in, comm);
    // A buffer that is replaced is sent from a copy, up to a size that no engine buffers.
    constexpr std::int64_t most_copied = 1 << 20;
    const bool synchronizes =
        can_synchronize(call, *transfer, out) && in.data.count <= INT32_MAX &&
        (!replaces || (out.data.buffer != MPI_BOTTOM && transfer->bytes_sent() <= most_copied)) &&
        (transfer->is_sound_receive() ||
         (in.peer == MPI_PROC_NULL && TypedData(in.data).is_valid()));
    const auto action = [&] {
        return synchronizes ? exchange_synchronously(call.slot, replaces, out, in, comm, status)
                            : call.action();
    };
    return perform(Form::blocking, transfer, transfer->comm(), invalid_tags(call, out, in), action,
                   nullptr, &status);
}

int post_exchange(const Call &call, bool replaces, const Message &out, const Message &in,
                  MPI_Comm comm, const MPI_Request *request) {
    const auto transfer = make_transfer(call, replaces, out, in, comm);
    transfer->needs_status = false; // MPICH gives such a request none
    return perform(Form::nonblocking, transfer, transfer->comm(), invalid_tags(call, out, in),
                   call.action, request);
}

int matched_probe(const Call &call, int source, int tag, MPI_Comm comm, const int *flag,
                  const MPI_Message *message, MPI_Status *&status) {
    Transfer probe(call.site(), comm);
    probe.add_receive({{.count = -1}, source, tag});
    MPI_Status own;
    MPI_Status *const given = status;
    if (status == MPI_STATUS_IGNORE) status = &own;
    int error = MPI_ERR_UNKNOWN;
    {
        const Locked locked;
        probe.begin();
    }
    const ScopeExit end([&] {
        const Locked locked;
        probe.end_call();
        if (error != MPI_SUCCESS)
            probe.fail();
        else
            probe.finish_probe(flag == nullptr || *flag != 0 ? message : nullptr, *status);
        status = given;
    });
    return error = call.action();
}

int matched_receive(const Call &call, const Data &data, const MPI_Message *message,
                    const MPI_Request *request) {
    if (message == nullptr || *message == MPI_MESSAGE_NO_PROC) return call.action();
    const auto operation = std::make_shared<Operation>(call.site());
    const TypedData typed(data);
    operation->buffers.writes = typed.region();
    // Before the receive: after it, the engine may give the same handle to another thread.
    if (const Locked locked; auto node = shared().matched.extract(to_handle(*message))) {
        auto &[ticket, got, receipt] = node.mapped();
        receipt.site = call.site();
        if (receipt.bytes <= typed.contents().bytes)
            receipt.data = typed; // else the engine objects
        matching::complete(ticket, got, receipt);
    }
    return perform(request == nullptr ? Form::blocking : Form::nonblocking, operation, nullptr,
                   std::nullopt, call.action, request);
}

void raise_unreceived_matches(Site finalize) {
    for (const auto &[handle, matched] : shared().matched)
        raise({"unreceived-message",
               "the message that " + text(matched.receipt.site) + " matched was never received",
               {"it is from rank " + std::to_string(matched.got.source) + " of " +
                    label(matched.receipt.comm.get()) + ", with tag " +
                    std::to_string(matched.got.tag),
                "this rank has called " + text(finalize)},
               "A matched message must be received by MPI_Mrecv or MPI_Imrecv before MPI_Finalize "
               "(MPI-4.1, 3.8.2 and 11.2.2).",
               {located(matched.receipt.site), located(finalize)}});
}

} // namespace exeunt::check
