// Notices about this rank, and the phrases that they share.
#pragma once

#include "objects/registry.hpp"
#include "report/notice.hpp"

namespace exeunt::lifecycle {

// "MPI_Type_free at solver.c:88"
std::string call_at(Site site);

// "a datatype", "an operator"
std::string a_noun(Kind kind);

// "MPI_Type_free" for a datatype.
std::string_view freeing_call(Kind kind);

// "datatype 3 was made by MPI_Type_vector at grid.c:12". Nothing for a predefined object.
std::vector<std::string> origin(const objects::Facts &facts);

// For this rank.
report::Notice make_notice(report::Severity severity, std::string topic, std::string headline,
                           std::vector<std::string> details = {},
                           std::vector<std::string> advice = {});

// These two warn, once in a process, of a call that is let pass.
void warn_late_free(Site call, const objects::Facts &facts);
void warn_in_forked_child(Site call);

} // namespace exeunt::lifecycle
