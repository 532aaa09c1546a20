// What a check has found, and the end of the job that follows.
#pragma once

#include "check/call.hpp"
#include "check/data/signature.hpp"
#include "report/report.hpp"

namespace exeunt::check {

using report::CallSite;

struct Finding {
    std::string_view topic; // also a kind in the file of suppressions
    std::string headline;
    std::vector<std::string> details;
    std::string_view rule;
    std::vector<CallSite> places; // a suppression for any of them hides it
};

using Fault = std::optional<Finding>;

// A blocking send has read the buffer of a pending receive. That is harmless if the receive's
// message follows from the send, as a reply does, and the BLACS count on it. So it is a finding
// only if that message's note turns out to be no later than the send's.
struct Hazard {
    Finding finding;
    std::uint64_t clock = 0;
};

// A site with its line, which is looked up once. The reference stays valid.
const CallSite &located(Site site);

// "MPI_Send at ring.c:12"
std::string text(const CallSite &place);
inline std::string text(Site site) {
    return text(located(site));
}

std::string rank_text(int world_rank);
std::string label(const Object *object);

// The topic of a finding that two signatures differ.
std::string_view mismatch_topic(const Contents &one, const Contents &other);

// Whether EXEUNT_SUPPRESS lets the sends and collectives at that site return early.
bool may_return_early(Site site);

bool is_suppressed(const Finding &finding);

// Reports it and ends the job. Returns only if it is suppressed.
void raise(const Finding &finding);
[[noreturn]] void end_job(report::Notice notice);

// Runs `action`, and raises the fault. Where `object` returns its errors, the program may expect
// the engine to refuse the call, so the fault is raised only if the engine does not.
int unless_refused(const Object *object, const Fault &fault, Forward action);

} // namespace exeunt::check
