// Loading and unloading the core. Nothing else runs in a process that never calls MPI.
#include "lifecycle/exit.hpp"

namespace exeunt::pmpi {
namespace {

[[gnu::constructor]] void on_load() {
    lifecycle::after_load();
}

[[gnu::destructor]] void on_unload() {
    lifecycle::before_unload();
}

} // namespace
} // namespace exeunt::pmpi

// AddressSanitizer refuses to start behind a preload, and a script may have replaced the
// ASAN_OPTIONS that let it. A program's own definition comes before this one.
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming)
extern "C" [[gnu::visibility("default"), gnu::no_sanitize_address]] const char *
__asan_default_options() {
    return "verify_asan_link_order=0";
}
