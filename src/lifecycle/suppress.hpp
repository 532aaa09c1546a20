// Applies EXEUNT_SUPPRESS to leaks and warnings, and counts what it hides.
#pragma once

#include "objects/leak_groups.hpp"
#include "report/notice.hpp"
#include "report/report.hpp"

#include <initializer_list>
#include <span>

namespace exeunt::lifecycle {

// Whether a rule covers objects of this kind from this place. It counts nothing.
bool leak_is_suppressed(Kind kind, Site made);

bool any_leak_is_unsuppressed(const std::vector<objects::LeakGroup> &leaks);

// These two count what they hide. A warning is hidden by a rule for any of its sites.
void hide_leaks(std::vector<objects::LeakGroup> &leaks);
bool hide_warning(std::string_view topic, std::initializer_list<Site> sites);

// The same for a finding of the checking mode, whose places may be those of other ranks.
bool hide_finding(std::string_view topic, std::span<const report::CallSite> places);
bool may_hide_findings(std::string_view topic);

// Under EXEUNT_LEAKS=report, says what has been hidden since it last did.
void note_hidden(std::vector<report::Notice> &notices);

} // namespace exeunt::lifecycle
