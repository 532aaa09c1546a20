// The way into every wrapped call: the state is checked, and the thread's slot notes the call.
#pragma once

#include "engine/engine.hpp"
#include "engine/other_mpi.hpp"
#include "lifecycle/state.hpp"
#include "symbolize/place.hpp"
#include "watch/track/tracker.hpp"

#define EXEUNT_EXPORT extern "C" __attribute__((visibility("default")))

// Everything that it calls and that is not marked otherwise is inlined.
#define EXEUNT_HOT __attribute__((flatten))

// Valid only in the exported function itself.
#define EXEUNT_CALLER (::exeunt::pmpi::Caller{__builtin_frame_address(0), __builtin_dwarf_cfa()})

namespace exeunt::pmpi {

using engine::api;
using engine::from_handle;
using engine::to_handle;
using lifecycle::state;
using watch::LimitReason;
using watch::Slot;
using watch::tracker;

// Enough to unwind the caller's stack later, from another thread. On x86-64 and AArch64 a frame
// record is the caller's frame pointer and then the return address.
struct Caller {
    const void *frame_record;
    const void *stack_pointer;

    [[nodiscard]] const void *frame_pointer() const { return word(0); }
    [[nodiscard]] const void *return_address() const { return word(1); }

    // In the user's program, which a binding or an interpreter may lie below.
    [[nodiscard]] const void *place() const {
        return symbolize::place_of_call(return_address(), stack_pointer, frame_pointer());
    }

private:
    [[nodiscard]] const void *word(int index) const {
        return static_cast<const void *const *>(frame_record)[index];
    }
};

enum class When : std::uint8_t {
    in_mpi,
    anytime,
    always, // and the call is the user's, even if it seems to come from the engine
};

// What the checking mode, which is a layer above, does at the start of every call and in finalize.
struct Checker {
    void (*enter)(const Slot &slot);

    // Returns whether a suppression has hidden a message that was never received.
    bool (*finish)(Slot &slot);
};
inline constinit Checker checker{};

// Null unless MPI is usable and unchecked, and the thread has been in it before and is not in it
// now.
inline Slot *idle_slot() {
    Slot *slot = watch::this_slot;
    if (slot == nullptr || slot->frame.call != nullptr || !state.usable_and_unchecked())
        [[unlikely]]
        return nullptr;
    return slot;
}

// A thread that has once called Exeunt has a slot, so a rank asks only on its first call.
template <class Function>
[[gnu::always_inline]] inline Function *programs_own(const char *symbol, Caller caller) {
    if (watch::this_slot != nullptr) [[likely]]
        return nullptr;
    return reinterpret_cast<Function *>(
        engine::programs_own_definition(symbol, caller.return_address()));
}

// A call that is about to be entered.
struct Opening {
    Slot &slot;
    const CallInfo &info;
    Caller caller;

    // Only a thread that blocks is unwound.
    void note_frame(bool may_block) const {
        slot.frame.call = &info;
        slot.frame.return_address = caller.return_address();
        if (!may_block) return;
        slot.frame.stack_pointer = caller.stack_pointer;
        slot.frame.frame_pointer = caller.frame_pointer();
    }
};

// For an idle slot, and a call whose place is its return address.
class DirectEntry {
public:
    DirectEntry(const Opening &opening, bool may_block) : slot_(opening.slot) {
        opening.note_frame(may_block);
    }
    [[gnu::always_inline]] ~DirectEntry() { slot_.frame.call = nullptr; }
    DirectEntry(const DirectEntry &) = delete;
    DirectEntry &operator=(const DirectEntry &) = delete;

private:
    Slot &slot_;
};

class Entry {
public:
    [[gnu::always_inline]] Entry(const CallInfo &call, Caller caller, When when)
        : slot_(idle_slot()) {
        if (slot_ == nullptr) [[unlikely]] {
            route_ = enter_slowly(call, caller, when);
            slot_ = watch::this_slot;
            return;
        }
        Opening{*slot_, call, caller}.note_frame(true);
        if (symbolize::has_readers) [[unlikely]]
            note_place(*slot_);
    }

    [[gnu::always_inline]] ~Entry() {
        if (route_ == Route::direct) [[likely]]
            slot_->frame.call = nullptr;
        else if (route_ != Route::bypass)
            leave_slowly(*slot_, route_);
    }
    Entry(const Entry &) = delete;
    Entry &operator=(const Entry &) = delete;

    // The engine is calling itself, or this process has no part in the job any more.
    [[nodiscard]] bool bypasses() const { return route_ == Route::bypass; }
    // It bypasses, or it goes through the checking mode.
    [[nodiscard]] bool is_diverted() const { return route_ >= Route::bypass; }
    [[nodiscard]] Slot &slot() const { return *slot_; }

private:
    enum class Route : std::uint8_t {
        direct,
        nested, // from an operator or the like, which the engine has called
        bypass,
        checked,
        checked_and_nested,
    };

    static Route find_route(const CallInfo &call, Caller caller, When when);
    [[gnu::cold]] static Route enter_slowly(const CallInfo &call, Caller caller, When when);
    [[gnu::cold]] static void leave_slowly(Slot &slot, Route route);
    [[gnu::noinline]] static void note_place(Slot &slot);

    Slot *slot_;
    Route route_ = Route::direct;
};

// The site to store in a record: the user's call, past any language binding.
inline Site users_site(const Slot &slot) {
    return slot.site();
}

// Calls the engine on the wrapper's behalf, without a copy of the caller for each wrapper.
class Forward {
public:
    template <class Function>
    Forward(const Function &function) // NOLINT(google-explicit-constructor)
        : function_(&function),
          call_([](const void *target) { return (*static_cast<const Function *>(target))(); }) {}

    int operator()() const { return call_(function_); }

private:
    const void *function_;
    int (*call_)(const void *);
};

// For a rare branch of a hot wrapper, so that the common one can keep its arguments in registers.
template <class Function>
Function copy_of(const Function &function) {
    return function;
}

} // namespace exeunt::pmpi
