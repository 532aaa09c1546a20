// Arguments that the standard forbids, and that some engine lets through.
#pragma once

#include "check/findings.hpp"

namespace exeunt::check {

// "MPI_Send at ring.c:12" is followed by `what`.
Finding invalid_argument(Site site, const std::string &what, std::string_view rule);

void learn_tag_limit();
bool is_valid_tag(int tag);
Fault invalid_tag(Site site, int tag);

enum class OperatorUse : std::uint8_t { reduction, accumulation, fetch };
Fault invalid_operator(Site site, MPI_Op op, MPI_Datatype type, OperatorUse use);

int reduce_locally(const Call &call, const Data &in, const void *in_out, MPI_Op op);
int split_comm(const Call &call, MPI_Comm comm, int color);
int make_comm_with_tag(const Call &call, MPI_Comm comm, int tag);
int choose_from_group(const Call &call, int count, const int *ranks);

} // namespace exeunt::check
