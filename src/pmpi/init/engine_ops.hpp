// lifecycle::EngineOps, implemented with calls to the engine.
#pragma once

#include "lifecycle/engine_ops.hpp"
#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// A copy of MPI_COMM_WORLD for Exeunt's own messages.
inline constinit Relaxed<Handle> job_comm;

// The members of one of the user's communicators, inside a call that is collective over it.
class CommMembers : public lifecycle::Members {
public:
    CommMembers(Slot &slot, const Object &comm) : slot_(slot), comm_(comm) {}

    void sum(std::span<std::uint64_t> words) override;
    std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) override;

private:
    Slot &slot_;
    const Object &comm_;
};

class PmpiEngineOps : public lifecycle::EngineOps {
public:
    explicit PmpiEngineOps(Slot &slot) : slot_(slot) {}

    void sum(std::span<std::uint64_t> words) override;
    std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) override;
    bool ranks_may_fail() override { return engine::tolerates_faults(); }
    void send(int rank, std::string_view bytes) override;
    std::string receive(int rank) override;

    Object &self() override { return *find<Kind::comm>(MPI_COMM_SELF); }
    Object &world() override { return *find<Kind::comm>(MPI_COMM_WORLD); }

    void finish_checks() override;
    std::optional<Message> unreceived_on(Object &comm) override;
    void unlock(Object &window, int target) override;
    void fence(Object &window) override;
    void free(Object &object) override;
    void free_quarantined_handles() override;
    int finalize_engine() override;

private:
    Slot &slot_;
    bool hides_messages_ = false;
};

} // namespace exeunt::pmpi
