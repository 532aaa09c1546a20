// Answers a SenderQuery from this rank's logs, on the thread that answers the agent.
#pragma once

#include "watch/schema/senders.hpp"

namespace exeunt::watch {

std::vector<Sent> find_sent(const SenderQuery &query);

} // namespace exeunt::watch
