// The lifecycle's port, over the engine.
#pragma once

#include "binding/handles.hpp"
#include "lifecycle/port.hpp"

namespace exeunt::binding {

// A copy of MPI_COMM_WORLD for Exeunt's own messages.
inline constinit Relaxed<Handle> job_comm;

// The members of one of the user's communicators, inside a call that is collective over it.
class CommMembers : public lifecycle::Members {
public:
    CommMembers(Slot &call, const Object &comm) : call_(call), comm_(comm) {}

    void sum(std::span<std::uint64_t> words) override;
    std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) override;

private:
    Slot &call_;
    const Object &comm_;
};

class EnginePort : public lifecycle::Port {
public:
    explicit EnginePort(Slot &call) : call_(call) {}

    void sum(std::span<std::uint64_t> words) override;
    std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) override;
    bool ranks_may_fail() override { return engine::tolerates_faults(); }
    void send(int rank, std::string_view bytes) override;
    std::string receive(int rank) override;

    Object &self() override { return *find<Kind::comm>(MPI_COMM_SELF); }
    Object &world() override { return *find<Kind::comm>(MPI_COMM_WORLD); }

    std::optional<Message> unreceived_on(Object &comm) override;
    void unlock(Object &window, int target) override;
    void fence(Object &window) override;
    void free(Object &object) override;
    void free_held_handles() override;
    int finalize_engine() override;

private:
    Slot &call_;
};

} // namespace exeunt::binding
