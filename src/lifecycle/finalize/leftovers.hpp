// Objects that the program has not freed, and the warnings that finalize gives about them.
#pragma once

#include "lifecycle/engine_ops.hpp"
#include "objects/leak_groups.hpp"
#include "report/notice.hpp"

#include <functional>

namespace exeunt::lifecycle {

// "100 datatypes made by MPI_Type_vector at grid.c:12"
std::string describe(const objects::LeakGroup &group);

using Notices = std::vector<report::Notice>;

// Each adds at most a few notices, however much is wrong, and none that EXEUNT_SUPPRESS hides.
void note_leaks(std::vector<objects::LeakGroup> leaks, Site finalize, Notices &notices);
void note_open_files(Site finalize, Notices &notices);
void note_unreceived_messages(EngineOps &ops, Site finalize, Notices &notices);
void note_incomplete_requests(Site finalize, Notices &notices);
void note_open_lock(const objects::Object &window, Site opened, Site finalize, Notices &notices);

} // namespace exeunt::lifecycle
