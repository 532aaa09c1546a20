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
