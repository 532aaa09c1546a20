// One thread's place in the watch: the call that it is in, and what that call waits for.
// The thread writes while its call sequence is even, and makes the call sequence odd before it
// blocks. A reader trusts what it read between two equal odd call sequences.
#pragma once

#include "util/process/signal_handlers.hpp"
#include "util/site.hpp"
#include "util/threading.hpp"
#include "watch/schema/call_sequence.hpp"
#include "watch/track/awaited_handles.hpp"
#include "watch/track/errors/call_arguments.hpp"
#include "watch/track/errors/send_log.hpp"
#include "watch/track/errors/share_log.hpp"
#include "watch/track/poll_sampler.hpp"
#include "watch/track/wait_record.hpp"

#include <array>
#include <memory>

namespace exeunt::watch {

struct Request;

// Which of a slot's fields say what it waits for.
enum class Waiting : std::uint8_t {
    single,
    probe,            // `wait`, which will not take the message
    exchange,         // `wait`, and a send of its `bytes` to `partner`
    each_peer,        // `wait`, with each of `peers`
    with_leader,      // `wait`, and `partner` must leave that collective too
    as_leader,        // `wait`, and `partner` must come to `group_collective`
    win_free_barrier, // `wait`, in a barrier that it can leave
    all_requests,
    any_request,
};

struct CallFrame {
    Relaxed<const CallInfo *> call; // null while the user's own code runs
    Relaxed<const void *> return_address;
    Relaxed<const void *> stack_pointer;
    Relaxed<const void *> frame_pointer;
};

struct alignas(64) Slot {
    CallFrame frame;
    std::atomic<CallSequence *> sequence{&private_sequence};
    Relaxed<Waiting> waiting;
    Relaxed<int> partner;
    WaitRecord wait;
    AwaitedHandles awaited;
    Relaxed<const Request *> focus; // of all_requests: one that is known to be incomplete

    Relaxed<PollState *> poll_state{&private_polls}; // moves with `sequence`

    SharedSite callback_of;              // the call that is running a callback
    Relaxed<const void *> handler_stack; // where on the stack that began, if it is an error handler

    Relaxed<std::uint64_t> group_collective;
    Relaxed<int> thread_id;             // 0 once the thread has ended
    Relaxed<SignalSet> usually_blocked; // as at the thread's first call
    // Only for the capture.
    Relaxed<std::uint64_t> interruptions;
    Relaxed<bool> was_in_handler;
    SpinLock peers_lock;
    std::vector<int> peers;

    PollState private_polls;
    PollSampler sampler;
    CallSequence private_sequence; // in use while there is no shared one

    // Only for the thread itself.
    struct Suspended {
        CallFrame frame;
        SharedSite callback_of;
        Relaxed<const void *> handler_stack;
    };
    CallArguments arguments;
    // Calls in which the engine has called the user back, or a signal handler has called MPI.
    std::vector<std::pair<Suspended, CallArguments>> inside_engine;

    // Only for the report of an error.
    SendLog sends;
    ShareLog shares;

    [[nodiscard]] Site site() const { return {frame.call, frame.return_address}; }

    // An error handler may leave by longjmp. That shows only when a call is made above its frame.
    [[nodiscard]] bool has_left_handler() const {
        return handler_stack != nullptr && frame.stack_pointer.get() > handler_stack.get();
    }
    [[nodiscard]] Site outer_site() const {
        return has_left_handler() ? Site{} : callback_of.get();
    }
    [[nodiscard]] bool in_engines_callback() const {
        return !inside_engine.empty() || (handler_stack != nullptr && !has_left_handler());
    }

    void block(Waiting how) {
        CallSequence &lock = *sequence.load(std::memory_order_relaxed);
        const std::uint64_t count = lock.count();
        lock.history[count / 2 % CallSequence::remembered].set(site());
        waiting = how;
        lock.end_write(count);
    }

    // Does nothing if it is not blocked.
    void unblock() { sequence.load(std::memory_order_relaxed)->begin_write(); }

    [[nodiscard]] std::uint64_t read_sequence() const {
        return sequence.load(std::memory_order_acquire)->begin_read();
    }

    [[nodiscard]] PollState &polls() const { return *poll_state.get(); }

    void set_peers(std::vector<int> world_ranks);

    // Around the user's code: calls that it makes are its own, made "inside" this one.
    Suspended suspend() {
        Suspended outer{frame, callback_of, handler_stack};
        callback_of = {frame.call, frame.return_address};
        handler_stack = nullptr;
        frame.call = nullptr;
        frame.stack_pointer = nullptr;
        return outer;
    }
    void resume(const Suspended &outer) {
        frame = outer.frame;
        callback_of = outer.callback_of;
        handler_stack = outer.handler_stack;
    }

    // Around a call that begins while this thread is in another.
    void enter_nested() { inside_engine.emplace_back(suspend(), arguments); }
    void leave_nested() {
        resume(inside_engine.back().first);
        arguments = inside_engine.back().second;
        inside_engine.pop_back();
    }
};

class Blocked {
public:
    explicit Blocked(Slot &slot, Waiting how = Waiting::single) : slot_(slot) { slot.block(how); }
    ~Blocked() { slot_.unblock(); }
    Blocked(const Blocked &) = delete;
    Blocked &operator=(const Blocked &) = delete;

private:
    Slot &slot_;
};

// Calls the engine as a blocked thread. The slot says for what.
template <class Function>
[[gnu::always_inline]] inline auto block(Slot &slot, const Function &forward,
                                         Waiting how = Waiting::single) {
    const Blocked blocked(slot, how);
    return forward();
}

class InUserCode {
public:
    explicit InUserCode(Slot &slot) : slot_(slot), outer_(slot.suspend()) {}
    ~InUserCode() { slot_.resume(outer_); }
    InUserCode(const InUserCode &) = delete;
    InUserCode &operator=(const InUserCode &) = delete;

private:
    Slot &slot_;
    Slot::Suspended outer_;
};

// The slots of one rank. That of a thread which has ended goes to the next new thread.
class SlotPool {
public:
    Slot &take(int thread_id);
    void give_back(Slot &slot);

    [[nodiscard]] std::vector<Slot *> all() const;

    // The most threads that have had slots at one time.
    [[nodiscard]] int count() const { return count_; }

    // Moves all call sequences, as far as they fit, to shared memory, where the agent polls them.
    void share_sequences(std::span<CallSequence> sequences);

    // From the slot of whichever thread began that collective.
    [[nodiscard]] std::optional<ShareLog::Entry> shares_of(ObjectId object,
                                                           std::uint64_t ordinal) const;

    // In the child of a fork, which must not touch its parent's call sequences.
    void unshare_sequences_after_fork();

private:
    mutable SpinLock lock_;
    std::vector<std::unique_ptr<Slot>> slots_;
    Relaxed<int> count_;
    std::span<CallSequence> sequences_;
};

// Null until the thread's first call. Initial-exec saves a function call on every access.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Slot *this_slot = nullptr;

// The calling thread's, from the process's tracker.
Slot &own_slot();

} // namespace exeunt::watch
