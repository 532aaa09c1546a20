#include "pmpi/entry.hpp"

#include "pmpi/errors/errors.hpp"
#include "symbolize/runtimes/cxx_exception.hpp"

namespace exeunt::pmpi {

Entry::Route Entry::enter_slowly(const CallInfo &call, Caller caller, When when) {
    const Route route = find_route(call, caller, when);
    if (route == Route::bypass) return route;
    Slot &slot = *watch::this_slot;
    Opening{slot, call, caller}.note_frame(true);
    if (symbolize::has_readers) note_place(slot);
    if (!state.is_checked() || state.is_disowned()) return route;
    if (route == Route::nested) return Route::checked_and_nested;
    if (when != When::anytime) checker.enter(slot);
    return Route::checked;
}

Entry::Route Entry::find_route(const CallInfo &call, Caller caller, When when) {
    engine::load();
    if (watch::this_slot == nullptr) symbolize::cxx::note_thread();
    Slot &slot = watch::own_slot();
    const bool nested = slot.frame.call != nullptr;
    if (when != When::always) {
        if (state.is_disowned()) return Route::bypass;
        // A callback of ours that ends in a call returns into the core, but is not nested.
        if (nested && engine::calls_itself(caller.return_address())) return Route::bypass;
        if (when == When::in_mpi && !state.usable()) {
            symbolize::find_readers();
            end_process(error_text::outside_mpi({&call, caller.place()}));
        }
    }
    if (!nested) return Route::direct;
    // The outer call is not watched from here on: the user's code is running in it.
    slot.unblock();
    slot.enter_nested();
    return Route::nested;
}

void Entry::note_place(Slot &slot) {
    watch::CallFrame &frame = slot.frame;
    frame.return_address =
        symbolize::place_of_call(frame.return_address, frame.stack_pointer, frame.frame_pointer);
}

void Entry::leave_slowly(Slot &slot, Route route) {
    if (route == Route::checked) {
        slot.frame.call = nullptr;
        return;
    }
    slot.leave_nested();
}

} // namespace exeunt::pmpi
