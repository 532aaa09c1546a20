// Lifetimes that the language's defaults get wrong for a library that outlives main.
#pragma once

#include <utility>

namespace exeunt {

// Runs on every way out of a scope. Exeunt never catches a user's exception: it has its own copy
// of libstdc++, so a catch would upset the program's count of exceptions in flight.
template <class Action>
class ScopeExit {
public:
    explicit ScopeExit(Action action) : action_(std::move(action)) {}
    ~ScopeExit() {
        if (armed_) action_();
    }
    ScopeExit(const ScopeExit &) = delete;
    ScopeExit &operator=(const ScopeExit &) = delete;

    void dismiss() { armed_ = false; }

private:
    Action action_;
    bool armed_ = true;
};

// A constinit global whose destructor must not run: static destructors may still call MPI.
template <class Type>
struct Undestroyed {
    constexpr explicit Undestroyed(auto... arguments) : value(arguments...) {}
    constexpr ~Undestroyed() {} // NOLINT(modernize-use-equals-default): that would be deleted
    Undestroyed(const Undestroyed &) = delete;
    Undestroyed &operator=(const Undestroyed &) = delete;

    union {
        Type value;
    };
};

// The one instance of a type, never destroyed: static destructors may still call MPI.
template <class Type>
Type &immortal() {
    static auto *const instance = new Type();
    return *instance;
}

} // namespace exeunt
