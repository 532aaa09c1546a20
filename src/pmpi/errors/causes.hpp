// Looks in a failed call's arguments for what the engine has objected to. These checks never run
// on a call that succeeds, and they decide nothing: the engine is the judge.
#pragma once

#include "lifecycle/errors/failed_call.hpp"
#include "pmpi/errors/arguments.hpp"

namespace exeunt::pmpi {

struct Cause {
    int error_class;
    std::string text;
    std::string_view advice = {}; // if that of the class does not fit
    std::vector<lifecycle::FailedCall::Detail> details = {};
};

std::optional<Cause> find_cause(const Arguments &arguments, Site site, int error_class);

// Asks the engine now for what the checks will need. Under MPI_THREAD_MULTIPLE some builds of
// MPICH raise an error with a lock held that most of their functions take.
void prepare_for_causes();

} // namespace exeunt::pmpi
