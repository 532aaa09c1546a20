#include "pmpi/coll/collectives.hpp"
#include "pmpi/errors/file_errors.hpp"

namespace exeunt::pmpi {
namespace {

watch::Request *note_operand(watch::Request *record, const Pattern &pattern) {
    if (record != nullptr && pattern.op == objects::user_op_code && pattern.operand != nullptr) {
        pattern.operand->given_to_operator = true;
        record->about = pattern.operand;
    }
    return record;
}

} // namespace

int block_in_collective(Slot &slot, Forward forward, Object *object, WaitTraits traits,
                        watch::Waiting how) {
    if (watched(object) == nullptr) return block_unmodelled(slot, forward, LimitReason::other_job);
    return watch::block_in_collective(slot, forward, prepare(slot, *object, {}, traits), how);
}

int begin_collective(Slot &slot, Forward forward, Object *object, const Pattern &pattern,
                     WaitTraits traits, MPI_Request *request) {
    if (watched(object) == nullptr)
        return begin_unmodelled(slot, forward, LimitReason::other_job, request);
    const auto record = [&](int error) {
        return note_operand(Recorder{slot, request}(error), pattern);
    };
    return watch::begin_collective(slot, forward, record, prepare(slot, *object, pattern, traits));
}

// Making one is a collective on the communicator. Its starts may then come in any order with
// other collectives (MPI-4.1, 6.13), so they are counted apart.
int init_collective(Slot &slot, Forward forward, Object *comm, const Pattern &pattern,
                    MPI_Request *request) {
    CommState *comm_state = watched(comm);
    if (comm_state == nullptr)
        return begin_unmodelled(slot, forward, LimitReason::other_job, request, Form::persistent);
    const watch::PreparedCollective making =
        prepare(slot, *comm, pattern, {.sync = SyncKind::loose});
    const int error = watch::block_in_collective(slot, forward, making);
    if (watch::Request *record =
            note_operand(Recorder{slot, request, Form::persistent}(error), pattern)) {
        record->wait.set_collective(traits_of(pattern), comm_state->next_child_id(), 0,
                                    making.awaited_root);
        record->members = comm_state->size;
    }
    return error;
}

int file_collective(Slot &slot, Forward forward, Object *file, MPI_Request *request) {
    constexpr WaitTraits traits{.sync = SyncKind::loose, .does_io = true};
    const auto call = [&] { return call_on_file(forward, file); };
    return request == nullptr ? block_in_collective(slot, call, file, traits)
                              : begin_collective(slot, call, file, {}, traits, request);
}

} // namespace exeunt::pmpi
