// Where a thread runs, from hwloc.
#pragma once

#include "symbolize/plugin/describe.h"

namespace exeunt::symbolize::plugin {

void load_topology() noexcept;
void cores_of(int thread_id, exeunt_cores *cores) noexcept;

} // namespace exeunt::symbolize::plugin
