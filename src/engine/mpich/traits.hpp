// MPICH and its derivatives, with their own ABI or the standard one.
#pragma once

#include <array>

namespace exeunt::engine {

constexpr std::array<std::string_view, 0> plugin_prefixes{};

// Its language bindings make error handlers through the C functions.
constexpr bool shows_every_errhandler = true;

// MPI_Waitall returns only once every request is complete, even if one has failed.
constexpr bool waitall_returns_at_first_error = false;
// An object whose error handler was never set uses MPI_COMM_WORLD's.
constexpr bool errors_fall_back = true;

// A failed call returns MPI_SUCCESS if it ran the program's error handler. Before 4.3 that is so
// only for the old C++ bindings, which need it: they answer a code by running the handler again.
constexpr bool drops_handled_errors = true;
#if defined(MPI_ABI_VERSION) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40300000)
constexpr bool callers_need_errors_dropped = false;
#else
constexpr bool callers_need_errors_dropped = true;
#endif

// Since 4.2.3, Hydra can overlook the plain exit with which a fatal error handler ends its rank.
#if defined(MPI_ABI_VERSION) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40203000)
constexpr bool fatal_errors_end_job = false;
#else
constexpr bool fatal_errors_end_job = true;
#endif

// An error code holds its class, and refers to a text with more detail.
constexpr bool error_codes_are_classes = false;

// In its own ABI, the two top bits of a handle say whether the object is built in.
#if defined(MPI_ABI_VERSION)
constexpr bool marks_built_in_handles = false;
#else
constexpr bool marks_built_in_handles = true;
#endif

} // namespace exeunt::engine
