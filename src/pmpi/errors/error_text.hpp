// The words for what went wrong in one call.
#pragma once

#include "lifecycle/notices.hpp"

namespace exeunt::pmpi {

namespace error_text {

using report::Notice;

std::string hexadecimal(Handle value);

Notice null_handle(Site call, Kind kind, std::string_view constant);
Notice predefined(Site call, const objects::Object &object);
// `constant` names the value if it is one that programs use for "none", such as MPI_UNDEFINED.
Notice made_up(Site call, Kind kind, Handle value, std::string_view constant);
Notice stale(Site call, const objects::Object &object);
Notice null_pointer(Site call, std::string_view argument);
Notice bad_keyval(Site call, Kind wanted, int number, std::string_view constant);
Notice out_of_keyvals(Site call);
Notice callback_failed(Site call, const objects::Facts &object, std::string_view which, int code);
Notice open_epoch(Site call, const objects::Object &window, Site opened);
Notice departed(Site call, const objects::Object &window, int rank, const std::string &freed);
Notice intercommunicator(Site call);
Notice out_of_communicators(Site call);

Notice outside_mpi(Site call);
Notice repeated_init(Site call);
Notice cannot_restart(Site call);
Notice finalize_under_way(Site call);

} // namespace error_text

} // namespace exeunt::pmpi
