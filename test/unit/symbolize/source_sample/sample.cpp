// A user's library. Each entry point calls `callee` with the line that the call is on.
#include "mpicxx.h"

#include <alloca.h>

using Callee = void (*)(int line);

namespace solver {

template <typename T>
struct Array {
    Callee callee;
    [[gnu::always_inline]] ~Array() { callee(__LINE__); }
};

[[gnu::noinline, gnu::visibility("hidden")]] void run_step(Callee callee) {
    const Array<double> array = {callee};
}

} // namespace solver

extern "C" void plain(Callee callee) {
    callee(__LINE__);
}

extern "C" void nested(Callee callee) {
    solver::run_step(callee);
}

extern "C" void through_binding(Callee callee) {
    call_through_binding(callee, __LINE__);
}

extern "C" void in_lambda(Callee callee) {
    const auto step = [](Callee inner) __attribute__((noinline)) {
        inner(__LINE__);
    };
    step(callee);
}

// Only the frame pointer leads out of this frame.
extern "C" void with_alloca(Callee callee) {
    const volatile int size = 100;
    static_cast<volatile char *>(alloca(size))[0] = 0;
    callee(__LINE__);
}
