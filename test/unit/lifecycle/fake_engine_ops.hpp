// An engine that only keeps a log, for the one rank of a job.
#pragma once

#include "lifecycle/finalize/finalize.hpp"
#include "lifecycle/state.hpp"
#include "objects/epochs.hpp"
#include "objects/registry.hpp"
#include "objects/support.hpp"
#include "util/job.hpp"

#include <unistd.h>

namespace exeunt::unit {

class FakeEngineOps : public lifecycle::EngineOps {
public:
    using Object = objects::Object;

    std::string log;
    std::vector<std::uint64_t> peers_offers;

    FakeEngineOps() {
        job().rank = 0;
        job().ranks = 1;
        job().main_thread = gettid();
        lifecycle::state.begin_init();
        lifecycle::state.end_init();
    }

    // Its handle is its id. The other members exist only in `peers_offers`.
    static Object &add(Kind kind, Handle handle, int members = 1) {
        if (kind == Kind::datatype)
            return objects::registry.add(kind, handle, made_here, objects::no_instance);
        auto comm_state =
            std::make_unique<objects::CommState>(objects::Membership{handle, 0, members});
        // The other members are absent, and so is their share of the checksum.
        comm_state->has_session_member = members > 1;
        if (kind == Kind::window) comm_state->epochs = std::make_unique<objects::Epochs>();
        return objects::registry.add(kind, handle, made_here, objects::world_instance,
                                     std::move(comm_state));
    }

    int finalize() {
        EXPECT(lifecycle::state.begin_finalize() == lifecycle::Phase::initialized);
        watch::own_slot().frame.call = &finalize_call;
        return finalizer_.run(watch::own_slot(), *this);
    }

    void note(const std::string &event) { log += (log.empty() ? "" : " ") + event; }

    void sum(std::span<std::uint64_t> /*words*/) override {}
    std::vector<std::uint64_t> concatenate(std::span<const std::uint64_t> words) override {
        std::vector<std::uint64_t> all = peers_offers;
        all.insert(all.end(), words.begin(), words.end());
        return all;
    }
    void send(int /*rank*/, std::string_view /*bytes*/) override { EXPECT(false); }
    std::string receive(int /*rank*/) override { return EXPECT(false), ""; }
    Object &self() override { return self_; }
    Object &world() override { return world_; }
    std::optional<Message> unreceived_on(Object & /*comm*/) override { return std::nullopt; }
    void unlock(Object &window, int target) override {
        note("unlock");
        window.comm_state->epochs->end_lock(target);
    }
    void fence(Object & /*window*/) override { note("fence"); }
    void free(Object &object) override { note("free" + std::to_string(object.handle)); }
    void free_quarantined_handles() override {}
    int finalize_engine() override { return note("engine"), 0; }

private:
    static constexpr CallInfo finalize_call{"MPI_Finalize"};

    static Object &predefined(Handle handle, std::string_view name) {
        return objects::registry.add_predefined(
            Kind::comm, handle, name, objects::world_instance,
            std::make_unique<objects::CommState>(objects::Membership{handle, 0, 1}));
    }

    Object &world_ = predefined(1, "MPI_COMM_WORLD");
    Object &self_ = predefined(3, "MPI_COMM_SELF");
    lifecycle::Finalizer finalizer_;
};

} // namespace exeunt::unit
