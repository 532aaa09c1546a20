#include "pmpi/errors/errhandlers.hpp"

#include "objects/shared_requests.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/errors/file_errors.hpp"
#include "watch/track/request_rules.hpp"

#include <utility>

namespace exeunt::pmpi {
namespace {

// While a handler runs its thread waits for nobody, and a jump from its end into MPI is not the
// engine calling itself. A handler has no state of its own, so each function needs its own
// stand-in.
constexpr std::size_t most_handler_functions = 256;
constinit std::array<std::atomic<attr::Function>, most_handler_functions> handler_functions{};
constinit std::array<std::atomic<bool>, most_handler_functions> gets_code_by_value{};

// The call that last ran a handler, until that call returns.
struct Handled {
    const CallInfo *call = nullptr;
    bool cleared = false;
};
constinit thread_local Handled last_handled;

// In every language, the handle, the code and at most two words of the engine's own.
using AnyHandler = void(void *handle, void *code, void *third, void *fourth, ...);

// A failed call limits proof by itself when it returns. But its error handler may communicate
// before that, or leave by longjmp.
void doubt_failed_call(Slot &slot) {
    limit_proof(tracker.limits.messages(), LimitReason::handler_ran);
    watch::doubt_awaited_requests(tracker, slot);
    slot.focus = nullptr;
    if (objects::counts_shared_requests && slot.frame.call.get()->is(CallClass::completes))
        objects::SharedRequests::of_process().clear();
    registry.visit_comm_states([&](const Object &object) {
        const std::vector<watch::CollectiveLog::Entry> recent =
            object.comm_state->log.view().recent;
        if (!recent.empty() && recent.back().return_address == slot.frame.return_address)
            limit_proof(object.comm_state->log.limit, LimitReason::failed_collective);
    });
}

[[gnu::noinline]] void run_handler(void *handle, void *code, void *third, void *fourth,
                                   std::size_t index) {
    Slot &slot = watch::own_slot();
    const CallInfo *call = slot.frame.call;

    auto passed_code = static_cast<int>(reinterpret_cast<std::intptr_t>(code));
    int &error = gets_code_by_value.at(index) ? passed_code : *static_cast<int *>(code);
    const int raised = error;
    if (call != nullptr) {
        note_handled_error(slot.site(), raised);
        doubt_failed_call(slot);
    }
    slot.unblock();

    const watch::InUserCode user(slot);
    slot.handler_stack = __builtin_frame_address(0);
    reinterpret_cast<AnyHandler *>(handler_functions.at(index).load())(handle, code, third, fourth);

    if (call == nullptr) return;
    last_handled = {call, error == MPI_SUCCESS};
    if (error == MPI_SUCCESS) error = raised;
    engine::handled_error = error;
}

template <std::size_t index>
void handler_stand_in(void *handle, void *code, void *third, void *fourth) {
    run_handler(handle, code, third, fourth, index);
}

template <std::size_t... index>
attr::Function handler_stand_in_at(std::size_t wanted, std::index_sequence<index...> /*all*/) {
    static constexpr std::array all = {&handler_stand_in<index>...};
    return reinterpret_cast<attr::Function>(all.at(wanted));
}

} // namespace

attr::Function stand_in_for_handler(attr::Function handler, bool code_by_value) {
    if (handler == nullptr) return nullptr; // for the engine to refuse
    has_own_handlers = true;
    for (std::size_t index = 0; index < most_handler_functions; index++) {
        attr::Function found = nullptr;
        if (!handler_functions.at(index).compare_exchange_strong(found, handler) &&
            found != handler)
            continue;
        gets_code_by_value.at(index) = code_by_value;
        return handler_stand_in_at(index, std::make_index_sequence<most_handler_functions>());
    }
    limit_proof(tracker.limits.whole_rank(), LimitReason::unseen_handler);
    return handler;
}

int unless_cleared(const CallInfo &call, int error) {
    const Handled last = std::exchange(last_handled, {});
    // While another call is in the slot, this one is the engine's own, or a callback's.
    if (const Site site = watch::own_slot().site();
        last.call != &call && (site.call == nullptr || site.call == &call))
        note_handled_error({&call, site.return_address}, error);
    const bool stays_dropped = engine::callers_need_errors_dropped && engine::dropped_error;
    return last.call == &call && (last.cleared || stays_dropped) ? MPI_SUCCESS : error;
}

int set_errhandler(Slot & /*slot*/, Forward forward, Kind kind, Handle handle,
                   MPI_Errhandler handler) {
    Object *object = registry.find(kind, handle);

    if (const int error = forward()) return error;
    // An engine's language binding made it out of our sight, so it has no stand-in.
    if (find_live<Kind::errhandler>(handler) == nullptr &&
        !engine::is_built_in(Kind::errhandler, to_handle(handler)))
        limit_proof(tracker.limits.whole_rank(), LimitReason::unseen_handler);
    if (const Object *known = find_live<Kind::errhandler>(handler);
        known == nullptr || !known->predefined)
        has_own_handlers = true;
    if (kind == Kind::file && is_fatal_handler(handler)) has_fatal_file_handler = true;
    if (object == nullptr) return MPI_SUCCESS;
    object->has_own_errhandler = true;
    if (object->predefined) remember_default_handler();
    return MPI_SUCCESS;
}

} // namespace exeunt::pmpi
