#include "pmpi/coll/collectives.hpp"

namespace exeunt::pmpi {
namespace {

void note_operand(watch::Request &record, const Pattern &pattern) {
    if (pattern.op != objects::user_op_code || pattern.operand == nullptr) return;
    pattern.operand->given_to_operator = true;
    record.about = pattern.operand;
}

} // namespace

int block_in_collective(Slot &slot, Forward forward, Object *object, WaitTraits traits,
                        watch::Waiting how) {
    CommState *comm_state = watched(object);
    if (comm_state == nullptr) return wait_on_unknown(slot, forward);
    enter(slot, *comm_state, {}, traits, watch::any_rank, slot.wait);
    return or_distrust(*comm_state, [&] { return block(slot, forward, how); });
}

void cache_collective(const Slot &slot, Object &comm, const Pattern &pattern, CollectiveKey key) {
    // The communicator stands in for a record that the call has no use for.
    Object *type = key.type == MPI_Datatype{} ? &comm : find_live<Kind::datatype>(key.type);
    Object *op = key.op == MPI_Op{} ? &comm : find_live<Kind::op>(key.op);
    if (type == nullptr || op == nullptr) return;
    key.call = slot.site().call;
    const watch::LoggedArgs args = pattern.args(*key.call);
    collective_cache.keep(key,
                          {comm.comm_state.get(), &comm.comm_state->log.ring(), args, args.weight(),
                           traits_of(pattern), awaited_root(comm, pattern)},
                          comm, *type, *op);
}

int begin_collective(Slot &slot, Forward forward, Object *object, const Pattern &pattern,
                     WaitTraits traits, MPI_Request *request) {
    CommState *comm_state = watched(object);
    if (comm_state == nullptr)
        return begin_request(slot, forward, {.kind = DependencyKind::unknown}, nullptr, request);
    watch::WaitRecord wait;
    enter(slot, *comm_state, pattern, traits, awaited_root(*object, pattern), wait);
    const int error = or_distrust(*comm_state, forward);
    if (watch::Request *record = track(slot, error, request)) {
        record->wait = wait;
        note_operand(*record, pattern);
    }
    return error;
}

// Making one is a collective on the communicator. Its starts may then come in any order with
// other collectives (MPI-4.1, 6.13), so they are counted apart.
int init_collective(Slot &slot, Forward forward, Object *comm, const Pattern &pattern,
                    MPI_Request *request) {
    CommState *comm_state = watched(comm);
    if (comm_state == nullptr) return init_unknown_request(slot, forward, request);
    enter(slot, *comm_state, pattern, {.sync = SyncKind::loose}, watch::any_rank, slot.wait);
    const int error = or_distrust(*comm_state, [&] { return block(slot, forward); });
    if (watch::Request *record = track(slot, error, request, true)) {
        record->wait.set_collective(traits_of(pattern), comm_state->next_child_id(), 0,
                                    awaited_root(*comm, pattern));
        record->members = comm_state->size;
        note_operand(*record, pattern);
    }
    return error;
}

int file_collective(Slot &slot, Forward forward, Object *file, MPI_Request *request) {
    constexpr WaitTraits traits{.sync = SyncKind::loose, .does_io = true};
    return request == nullptr ? block_in_collective(slot, forward, file, traits)
                              : begin_collective(slot, forward, file, {}, traits, request);
}

} // namespace exeunt::pmpi
