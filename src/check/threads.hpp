// The thread level, and the order of collectives among threads.
#pragma once

#include "check/call.hpp"

namespace exeunt::check {

void learn_thread_level();

// At the start of every call.
void check_thread_level(const Slot &slot);

// While it lives, no other thread may enter a collective on the object, which may be null.
class SoleCollective {
public:
    SoleCollective(const Slot &slot, Object *object);
    ~SoleCollective();
    SoleCollective(const SoleCollective &) = delete;
    SoleCollective &operator=(const SoleCollective &) = delete;

private:
    std::optional<objects::Reference> held_;
};

// For a collective that has no other check.
int sole_collective(const Call &call, Object *object);

} // namespace exeunt::check
