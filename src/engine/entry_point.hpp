// For an engine whose failed calls return MPI_SUCCESS once the program's error handler has run.
#pragma once

#include <utility>

namespace exeunt::engine {

// The code that a handler has had during this thread's current call to the engine.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int handled_error = 0;

// Whether the engine dropped the last such code.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool dropped_error = false;

// Returns that code, as the standard has it (MPI-4.1, 9.3.1), unless raising it was the call's job.
template <bool raises, class... Arguments>
class RestoringEntryPoint {
public:
    using Function = int(Arguments...);

    constexpr RestoringEntryPoint() = default;
    explicit RestoringEntryPoint(Function *function) : function_(function) {}

    int operator()(Arguments... arguments) const {
        handled_error = 0; // of a call that did not come this way
        const int error = function_(arguments...);
        if (handled_error == 0) [[likely]]
            return error;
        dropped_error = error == 0 && !raises;
        const int handled = std::exchange(handled_error, 0);
        return dropped_error ? handled : error;
    }

private:
    Function *function_ = nullptr;
};

template <class Function, bool restores, bool raises>
struct EntryPointOf {
    using Type = Function *;
};
template <bool raises, class... Arguments>
struct EntryPointOf<int(Arguments...), true, raises> {
    using Type = RestoringEntryPoint<raises, Arguments...>;
};

} // namespace exeunt::engine
