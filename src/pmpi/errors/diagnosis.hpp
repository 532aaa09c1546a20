// Gathers what is known of a call that the engine has just refused, on the thread that made it.
#pragma once

#include "lifecycle/errors/failed_call.hpp"
#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// `site` has no call if the function is not wrapped.
lifecycle::FailedCall diagnose(const Slot &slot, Site site, int code);

} // namespace exeunt::pmpi
