// What the lifecycle asks of the engine. pmpi/init implements it, and unit tests have a fake.
#pragma once

#include "objects/object.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace exeunt::lifecycle {

// Collective operations over one communicator.
class Members {
public:
    virtual ~Members() = default;
    virtual void sum(std::span<std::uint64_t> words) = 0;
    virtual std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) = 0;
};

// Its collectives are over the whole job, and `sum` sleeps between tests where that is safe.
class EngineOps : public Members {
public:
    // The job goes on without ranks that die, so no step may wait for all of them.
    virtual bool ranks_may_fail() { return false; }
    virtual void send(int rank, std::string_view bytes) = 0;
    virtual std::string receive(int rank) = 0;

    virtual objects::Object &self() = 0;
    virtual objects::Object &world() = 0;

    // Collective, once no rank can begin a message any more: the checking mode's last findings.
    virtual void finish_checks() {}

    struct Message {
        int source = 0;
        int tag = 0;
    };
    // Returns the first unreceived message. Unless cleanup is off, it receives and drops them all.
    virtual std::optional<Message> unreceived_on(objects::Object &comm) = 0;

    virtual void unlock(objects::Object &window, int target) = 0;
    virtual void fence(objects::Object &window) = 0;

    // Frees one reference in the engine. Errors are dropped: a finished job must not fail.
    virtual void free(objects::Object &object) = 0;
    virtual void free_quarantined_handles() = 0;

    virtual int finalize_engine() = 0;
};

} // namespace exeunt::lifecycle
