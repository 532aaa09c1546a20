// Names the lines that hold the requests, just before an engine with a fixed number runs out.
#pragma once

namespace exeunt::pmpi {

void watch_for_last_requests();

} // namespace exeunt::pmpi
