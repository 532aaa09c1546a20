// Whether threads of this process sleep where only another of its threads could wake them. The
// rank's responder asks, and the threads do not notice.
#pragma once

#include "util/process/modules.hpp"
#include "watch/schema/limits.hpp"

#include <span>

namespace exeunt::watch {

// `sleepers` are the program's threads that are not in an MPI call. The answer is `none` if nothing
// from outside could wake one. That holds for good only if none has run since an earlier such
// answer.
LimitReason what_could_wake(std::span<const int> sleepers, const Modules &modules);

} // namespace exeunt::watch
