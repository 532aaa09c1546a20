#include "check/coll/collectives.hpp"

#include "check/arguments.hpp"
#include "check/coll/agreement.hpp"
#include "check/requests.hpp"
#include "check/threads.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/request/completion.hpp"
#include "util/job.hpp"

#include <sched.h>

namespace exeunt::check {

namespace {

struct Ordinal {
    std::uint64_t count = 0;
};

// In the order of the buffers (MPI-4.1, 8.6).
struct Neighbors {
    std::vector<int> sources;
    std::vector<int> destinations;
};

Neighbors neighbors_of(MPI_Comm comm, int rank) {
    Neighbors neighbors;
    auto &[sources, destinations] = neighbors;
    int topology = MPI_UNDEFINED;
    int count = 0;
    api.Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        api.Cartdim_get(comm, &count);
        sources.resize(2 * count);
        for (int axis = 0; axis < count; axis++)
            api.Cart_shift(comm, axis, 1, &sources[2 * axis], &sources[2 * axis + 1]);
        destinations = sources;
    } else if (topology == MPI_GRAPH) {
        api.Graph_neighbors_count(comm, rank, &count);
        sources.resize(count);
        if (count > 0) api.Graph_neighbors(comm, rank, count, sources.data());
        destinations = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        int out = 0;
        int is_weighted = 0;
        api.Dist_graph_neighbors_count(comm, &count, &out, &is_weighted);
        // Engines refuse a null array, even of no elements.
        sources.resize(count + 1);
        destinations.resize(out + 1);
        std::vector<int> weights(count + out + 1);
        api.Dist_graph_neighbors(comm, count, sources.data(), weights.data(), out,
                                 destinations.data(), weights.data() + count);
        sources.pop_back();
        destinations.pop_back();
    }
    return neighbors;
}

// This rank's part in one collective.
class Member {
public:
    Member(Site site, Object &comm, const Collective &arguments)
        : site_(site), comm_(comm), arguments_(arguments), is_intra_(pmpi::is_intra(&comm)),
          rank_(comm.comm_state->rank), peers_(comm.comm_state->peers) {
        const Flow flow = arguments.flow;
        is_rooted_ = flow == Flow::broadcast || flow == Flow::from_root || flow == Flow::to_root;
        is_root_ = is_rooted_ && pmpi::is_root(&comm, arguments.root);
        if (flow == Flow::neighbors)
            neighbors_ = neighbors_of(from_handle<MPI_Comm>(comm.handle), rank_);
        const auto is_void = [](const Parts &parts) {
            return parts.is_uniform() && !parts.is_in_place() &&
                   (parts.data.count < 0 ||
                    (parts.data.count > 0 && parts.data.type == MPI_DATATYPE_NULL));
        };
        const bool has_root = !is_rooted_ || pmpi::is_peer(&comm, arguments.root) ||
                              (!is_intra_ && (is_root_ || is_idle()));
        const bool has_data = flow != Flow::neighbors && !is_idle();
        is_refused_ = !has_root || (has_data && ((sends() && is_void(arguments.send)) ||
                                                 (receives() && is_void(arguments.receive)) ||
                                                 arguments.op == MPI_OP_NULL));
        // The groups of an intercommunicator count the elements of a scattered reduction
        // differently.
        if (!is_intra_ && arguments.op && arguments.send.shape != Parts::Shape::one)
            arguments_.send = arguments_.receive = {};
        if (Parts &receive = arguments_.receive; receive.shape == Parts::Shape::own)
            receive = receive.counts.is_null()
                          ? Parts{}
                          : one({receive.data.buffer, receive.counts[rank_], receive.data.type});
    }

    // Every engine refuses the call at once, so the other members may never know of it.
    [[nodiscard]] bool is_refused() const { return is_refused_; }

    void describe_buffers(Buffers &buffers) const {
        const auto &[flow, send, receive, root, op] = arguments_;
        if (flow == Flow::neighbors) {
            const auto region = [](const Parts &parts, const std::vector<int> &ranks) {
                return parts.region(std::ssize(ranks),
                                    [&](int index) { return ranks[index] != MPI_PROC_NULL; });
            };
            buffers.reads = region(send, neighbors_.destinations);
            buffers.writes = region(receive, neighbors_.sources);
            return;
        }
        // In place, a rank's own part does not move.
        const auto moves = [&](int peer) {
            return !is_intra_ || peer != rank_ || op ||
                   !(send.is_in_place() || receive.is_in_place());
        };
        if (sends())
            buffers.reads = send.region(
                peers_, [&](int peer) { return send.shape == Parts::Shape::one || moves(peer); });
        if (receives() && !(flow == Flow::exclusive_scan && rank_ == 0))
            buffers.writes = receive.region(peers_, [&](int peer) {
                return receive.shape == Parts::Shape::one || moves(peer);
            });
    }

    [[nodiscard]] Fault local_fault() const {
        const auto &[flow, send, receive, root, op] = arguments_;
        if (is_idle()) return std::nullopt;
        const bool bad_send = sends() && send.is_in_place() &&
                              (!is_intra_ || flow == Flow::neighbors || flow == Flow::from_root ||
                               flow == Flow::broadcast || (flow == Flow::to_root && !is_root_));
        const bool bad_receive = receives() && receive.is_in_place() &&
                                 !(is_intra_ && flow == Flow::from_root && is_root_);
        if (bad_send || bad_receive)
            return invalid_argument(site_,
                                    std::string("is given MPI_IN_PLACE as its ") +
                                        (bad_send ? "send" : "receive") + " buffer",
                                    "MPI_IN_PLACE stands only for a send buffer, or a scatter's "
                                    "receive buffer. It is not for other ranks than the root, for "
                                    "neighbors or for an intercommunicator (MPI-4.1, 6.2.1).");
        if (op) return invalid_operator(site_, *op, receive.data.type, OperatorUse::reduction);
        if (!is_intra_ || flow == Flow::neighbors || !sends() || !receives() ||
            send.is_in_place() || receive.is_in_place())
            return std::nullopt;
        return agreement::own_sides_differ(site_, send.part(rank_).contents(),
                                           receive.part(rank_).contents());
    }

    // Returns the count of the notes that are sure to come, and have not. With `from_all` it is
    // zero only once every peer has entered.
    [[nodiscard]] std::shared_ptr<int> exchange_notes(bool from_all) const {
        auto outstanding = std::make_shared<int>(0);
        const CallSite &place = located(site_);
        const Locked locked;
        Note note = common_note(place);
        const auto tell = [&](int peer, const Contents &contents) {
            note.contents = contents;
            channel::send(pmpi::world_rank(comm_, peer), note);
        };
        const auto expect = [&](int peer, const Contents &contents, bool is_sure) {
            note.contents = contents;
            agreement::expect(pmpi::world_rank(comm_, peer),
                              {note, objects::Reference(comm_), is_sure ? outstanding : nullptr});
        };

        // Within one group, a ring shows any difference in what all must pass alike.
        const bool is_uniform = is_intra_ && arguments_.flow != Flow::neighbors &&
                                arguments_.send.is_uniform() && arguments_.receive.is_uniform();
        if (is_intra_ && peers_ > 1) {
            const bool by_send = arguments_.flow == Flow::to_root ? !is_root_ : is_root_;
            const Contents alike =
                is_uniform ? (by_send ? arguments_.send : arguments_.receive).part(0).contents()
                           : Contents{};
            const int farthest = from_all ? peers_ - 1 : 1;
            for (int step = 1; step <= farthest; step++) tell((rank_ + step) % peers_, alike);
            for (int step = 1; step <= farthest; step++)
                expect((rank_ + peers_ - step) % peers_, alike, true);
        }
        note.kind = Note::Kind::part;
        if (arguments_.flow == Flow::neighbors) {
            for (const auto &[peer, contents] :
                 by_neighbor(neighbors_.destinations, arguments_.send))
                tell(peer, contents);
            for (const auto &[peer, contents] : by_neighbor(neighbors_.sources, arguments_.receive))
                expect(peer, contents, false);
            return outstanding;
        }
        // The groups of an intercommunicator have no ring, so all their pairs compare.
        for (int peer = 0; !is_uniform && peer < peers_; peer++) {
            if (is_intra_ && peer == rank_) continue;
            if (!is_intra_ || sends_to(peer))
                tell(peer, sends_to(peer) ? sent_to(peer) : Contents{});
            if (!is_intra_ || receives_from(peer))
                expect(peer,
                       receives_from(peer) ? arguments_.receive.part(peer).contents() : Contents{},
                       true);
        }
        return outstanding;
    }

private:
    // Engines differ in how they pair the parts for a rank that is a neighbor more than once, so
    // those count only if they are all alike.
    static std::map<int, Contents> by_neighbor(const std::vector<int> &ranks, const Parts &parts) {
        std::map<int, Contents> all;
        for (int index = 0; index < std::ssize(ranks); index++) {
            if (ranks[index] == MPI_PROC_NULL) continue;
            const Contents contents = parts.part(index).contents();
            Contents &known = all.emplace(ranks[index], contents).first->second;
            if (contents.outline.is_opaque || known.differs_from(contents)) known = {};
        }
        return all;
    }

    [[nodiscard]] bool is_idle() const {
        return is_rooted_ && !is_intra_ && arguments_.root == MPI_PROC_NULL;
    }

    // Whether the arguments of that side count on this rank.
    [[nodiscard]] bool sends() const {
        if (!is_rooted_) return arguments_.flow != Flow::none;
        return arguments_.flow == Flow::to_root ? is_leaf() : is_root_;
    }
    [[nodiscard]] bool receives() const {
        if (!is_rooted_) return arguments_.flow != Flow::none;
        if (arguments_.flow == Flow::broadcast) return is_leaf() && !is_root_;
        return arguments_.flow == Flow::to_root ? is_root_ : is_leaf();
    }
    [[nodiscard]] bool is_leaf() const { return is_intra_ || !(is_root_ || is_idle()); }
    [[nodiscard]] bool sends_to(int peer) const {
        return sends() && (arguments_.flow != Flow::to_root || peer == arguments_.root);
    }
    [[nodiscard]] bool receives_from(int peer) const {
        return receives() &&
               (!is_rooted_ || arguments_.flow == Flow::to_root || peer == arguments_.root);
    }

    [[nodiscard]] Contents sent_to(int peer) const {
        const Parts &send = arguments_.send;
        if (!send.is_in_place() || arguments_.op) return send.part(peer).contents();
        if (!is_intra_ || is_rooted_) return {};
        return arguments_.receive.part(send.shape == Parts::Shape::one ? rank_ : peer).contents();
    }

    [[nodiscard]] Note common_note(const CallSite &place) const {
        const auto &[flow, send, receive, root, op] = arguments_;
        const Object *op_record = op && !is_idle() ? live<Kind::op>(*op) : nullptr;
        // The groups of an intercommunicator name the root differently, so they compare its rank in
        // the job.
        const int named_root = !is_rooted_ || is_idle() ? agreement::unknown_root
                               : is_intra_              ? root
                               : is_root_               ? job().rank.get()
                                                        : pmpi::world_rank(comm_, root);
        // The ranks of a scattered reduction may choose, in some editions of the standard.
        const bool all_or_none =
            flow == Flow::among_all && (!op || send.shape == Parts::Shape::one);
        return {.kind = Note::Kind::collective,
                .op = op_record == nullptr ? std::uint8_t{0} : op_record->op_code,
                .in_place = all_or_none && send.is_in_place(),
                .tag_or_root = named_root,
                .family = static_cast<std::uint32_t>(site_.call->hash),
                .object = comm_.comm_state->id,
                .ordinal = ++state_of<Ordinal>(comm_).count,
                .place = &place};
    }

    Site site_;
    Object &comm_;
    Collective arguments_;
    bool is_intra_;
    int rank_;
    int peers_;
    bool is_rooted_ = false;
    bool is_root_ = false;
    bool is_refused_ = false;
    Neighbors neighbors_;
};

void pass_on_notes() {
    for (const Locked locked; channel::poll();) {
    }
}

void await_notes(const int &outstanding) {
    for (;;) {
        if (const Locked locked; outstanding == 0 || (channel::poll() && outstanding == 0)) return;
        if (concurrent) sched_yield(); // the lock is not fair
    }
}

// Each member compares before it enters the barrier, so after a mismatch none calls the engine.
// If a suppression may let some member return early there can be no barrier, and the others wait
// for a note from everyone. For the watch, the wait is a collective of its own before the engine's.
void synchronize(Slot &slot, Object &comm, Flow flow, const int &outstanding) {
    const bool is_intra = pmpi::is_intra(&comm);
    const bool has_barrier = flow != Flow::none && !some_may_return_early;
    const auto wait = [&] {
        if (!has_barrier && may_return_early(slot.site())) return MPI_SUCCESS;
        await_notes(outstanding);
        // One barrier of an intercommunicator waits only for the other group.
        for (int round = is_intra ? 1 : 2; has_barrier && round > 0; round--)
            api.Barrier(from_handle<MPI_Comm>(comm.handle));
        return MPI_SUCCESS;
    };
    const bool needs_all = has_barrier || is_intra;
    pmpi::block_in_collective(
        slot, wait, &comm, {.sync = needs_all ? pmpi::SyncKind::everyone : pmpi::SyncKind::loose});
}

// A barrier of the mode's own could outlast a collective that a test completes, and some engines
// would not advance it then. So a wait needs a note from every member instead.
class PendingCollective : public Operation {
public:
    using Operation::Operation;

    void await(Slot &slot, const MPI_Request &handle) override {
        if (const Locked locked; outstanding == nullptr || *outstanding == 0) return;
        watch::Request *request = pmpi::tracker.requests.claim(to_handle(handle));
        if (request == nullptr) return;
        watch::WaitTraits traits = request->wait.traits;
        traits.sync = pmpi::SyncKind::everyone;
        request->wait.traits = traits;
        watch::Requests::unclaim(*request);
        pmpi::Completion completion(slot, 1, &handle);
        completion.succeeds(watch::block_on_one_of_all(slot, *request, [&] {
            await_notes(*outstanding);
            return MPI_SUCCESS;
        }));
    }

    void finish(const MPI_Status * /*status*/) override { pass_on_notes(); }

    std::shared_ptr<int> outstanding; // null if it may be complete without the others
};

} // namespace

int collective(const Call &call, Form form, MPI_Comm comm, const MPI_Request *request,
               Collective arguments) {
    Object *record = live<Kind::comm>(comm);
    const SoleCollective sole(call.slot, record);
    if (pmpi::watched(record) == nullptr) return call.action();
    const Member member(call.site(), *record, arguments);
    if (member.is_refused()) return call.action();

    const bool has_peers = is_checked_by_all(record) && record->comm_state->size > 1;
    const bool has_notes =
        has_peers || (is_checked_by_all(record) && arguments.flow == Flow::neighbors);
    const bool waits_for_notes =
        arguments.flow != Flow::none &&
        (form == Form::nonblocking || (form == Form::blocking && some_may_return_early));
    const auto pending = std::make_shared<PendingCollective>(call.site());
    pending->is_collective = true;
    member.describe_buffers(pending->buffers);
    const auto action = [&] {
        if (!has_notes) return call.action();
        const std::shared_ptr<int> outstanding = member.exchange_notes(waits_for_notes);
        if (form == Form::blocking && has_peers)
            synchronize(call.slot, *record, arguments.flow, *outstanding);
        if (form != Form::blocking || arguments.flow == Flow::neighbors) pass_on_notes();
        if (form == Form::nonblocking && waits_for_notes && pmpi::is_intra(record) &&
            !may_return_early(call.site()))
            pending->outstanding = outstanding;
        return call.action();
    };
    return perform(form, pending, record, member.local_fault(), action, request);
}

} // namespace exeunt::check
