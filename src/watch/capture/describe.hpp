// This rank in words, for a report. Any thread may ask, while the others run on.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::watch {

// `of_interest` is described even if no thread waits on it.
RankDetail describe_rank(ObjectId of_interest = no_object);

} // namespace exeunt::watch
