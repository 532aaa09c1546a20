// Declares every check that a rule in pmpi/calls.txt may name.
#pragma once

#include "check/arguments.hpp"
#include "check/coll/collectives.hpp"
#include "check/mode.hpp"
#include "check/one_sided.hpp"
#include "check/pt2pt/messages.hpp"
#include "check/requests.hpp"
#include "check/threads.hpp"
