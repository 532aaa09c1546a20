// This rank in words, for a report. Any thread may ask, while the others run on.
#pragma once

#include "util/site.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch {

// `of_interest` is described even if no thread waits on it.
RankDetail describe_rank(ObjectId of_interest = no_object);

// Later reports mention that this free was put off.
void note_deferral(const std::string &window, Site freed);

} // namespace exeunt::watch
