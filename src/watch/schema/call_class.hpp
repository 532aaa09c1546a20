// The classes that the table of calls gives to a call in a snapshot.
#pragma once

#include "generated/calls.hpp"

#include <algorithm>

namespace exeunt::watch {

inline bool has_class(std::string_view call, CallClass wanted) {
    return std::ranges::any_of(calls::classified, [&](const CallInfo *info) {
        return info->is(wanted) && info->name == call;
    });
}

} // namespace exeunt::watch
