// Declares every action that a rule in calls.txt may name.
#pragma once

#include "pmpi/attr/attributes.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/coll/shares.hpp"
#include "pmpi/comm/create.hpp"
#include "pmpi/comm/group_collective.hpp"
#include "pmpi/errors/errhandlers.hpp"
#include "pmpi/init/sessions.hpp"
#include "pmpi/init/world_model.hpp"
#include "pmpi/object/create.hpp"
#include "pmpi/object/free.hpp"
#include "pmpi/pt2pt/matched_messages.hpp"
#include "pmpi/pt2pt/messages.hpp"
#include "pmpi/request/completion.hpp"
#include "pmpi/request/generalized.hpp"
#include "pmpi/request/polling.hpp"
#include "pmpi/rma/one_sided.hpp"
