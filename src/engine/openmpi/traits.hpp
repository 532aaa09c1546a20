// Open MPI.
#pragma once

#include <array>

// Its predefined handles are the addresses of data symbols. To name one would keep the core from
// loading into a process without the engine, so they are looked up when the engine is loaded.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) (static_cast<type>(::exeunt::engine::api.global))

namespace exeunt::engine {

constexpr std::array<std::string_view, 3> plugin_prefixes{"mca_", "libmca_", "libopen-"};

// Its language bindings make error handlers through a private function.
constexpr bool shows_every_errhandler = false;

constexpr bool waitall_returns_at_first_error = true;
constexpr bool errors_fall_back = false;

constexpr bool drops_handled_errors = false;
constexpr bool callers_need_errors_dropped = false;

constexpr bool fatal_errors_end_job = true;
constexpr bool error_codes_are_classes = true;

constexpr bool marks_built_in_handles = false;

} // namespace exeunt::engine
