// For work that only serves a report. Without memory there is none, and the call takes its course.
#pragma once

#include "util/scope.hpp"

#include <cerrno>
#include <new>

namespace exeunt {

template <class Function>
void if_there_is_memory(const Function &function) try {
    const ScopeExit restore([users_errno = errno] { errno = users_errno; });
    function();
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): see above
}

} // namespace exeunt
