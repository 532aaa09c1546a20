// Keeps the dependencies of a wait on very many requests few, in a way that still proves it.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::watch {

// Does nothing to a wait with a few thousand or fewer.
void fold_dependencies(Wait &wait);

} // namespace exeunt::watch
