// What happens when the process forks or ends. Any exit handler or destructor may be the one that
// finalizes, so a rank counts as gone only once all of them have run. doc/lifecycle.md has the
// order.
#pragma once

namespace exeunt::lifecycle {

// From the core's constructor and destructor.
void after_load();
void before_unload();

// Called when the world model or a session starts.
void prepare_for_fork_and_exit();

} // namespace exeunt::lifecycle
