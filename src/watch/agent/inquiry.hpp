// A request from a rank that has an error to report. It goes through its node's memory to the
// agent, and up the tree to the root, which decides who reports and asks the other ranks.
#pragma once

#include "watch/agent/job.hpp"
#include "watch/agent/node/node_shm.hpp"

#include <set>

namespace exeunt::watch::agent {

// On the rank's own thread. Nothing if no reply comes in time.
std::optional<InquiryReply> inquire(const NodeShm &shm, Inquiry inquiry);

// On the root's agent. `claimed` holds the subjects of all inquiries so far.
InquiryReply answer_inquiry(Job &job, std::set<std::uint64_t> &claimed, Inquiry inquiry);

} // namespace exeunt::watch::agent
