// Runs a function on a stack of its own, so that it can stop in the middle and go on later.
#pragma once

#include <ucontext.h>

#include <functional>
#include <memory>

namespace exeunt::simulator {

class Fiber {
public:
    Fiber() = default;
    // A function that has not returned is unwound.
    ~Fiber() {
        unwinding_ = true;
        resume();
    }
    Fiber(const Fiber &) = delete;
    Fiber &operator=(const Fiber &) = delete;

    // These return when the function suspends or returns.
    void start(std::function<void()> function) {
        function_ = std::move(function);
        getcontext(&own_);
        own_.uc_stack = {stack_.get(), 0, stack_bytes};
        own_.uc_link = &outer_;
        starting = this;
        makecontext(&own_, run, 0);
        resume();
    }
    void resume() {
        if (function_) swapcontext(&outer_, &own_);
    }

    // From the function.
    void suspend() {
        swapcontext(&own_, &outer_);
        if (unwinding_) throw Unwinding();
    }

private:
    struct Unwinding {};
    static constexpr std::size_t stack_bytes = std::size_t{64} << 10;
    static inline Fiber *starting = nullptr;

    static void run() {
        Fiber &self = *starting;
        try {
            self.function_();
        } catch (const Unwinding &) {
        }
        self.function_ = nullptr;
    }

    std::unique_ptr<char[]> stack_ = std::make_unique_for_overwrite<char[]>(stack_bytes);
    std::function<void()> function_;
    ucontext_t own_{};
    ucontext_t outer_{};
    bool unwinding_ = false;
};

} // namespace exeunt::simulator
