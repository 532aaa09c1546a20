// Where a thread runs, from hwloc.
#pragma once

#include "report/describe/describe.h"

namespace exeunt::describe {

void load_topology() noexcept;
void cores_of(int thread_id, exeunt_cores *cores) noexcept;

} // namespace exeunt::describe
