#include "objects/epochs.hpp"
#include "objects/registry.hpp"
#include "objects/support.hpp"

#include <algorithm>

namespace exeunt::unit::registry_test {

using namespace objects;

constexpr Kind type = Kind::datatype;
constexpr CallInfo barrier{"MPI_Barrier"};
constexpr CallInfo bcast{"MPI_Bcast"};

Object &add_type(Handle handle) {
    return registry.add(type, handle, made_here, no_instance);
}

UNIT_TEST(registry, a_free_that_races_with_a_new_reference_leaves_the_object_alive) {
    Object &type = registry.add(Kind::datatype, 7, made_here, no_instance);
    EXPECT(!registry.drop_spare_reference(type));
    registry.add(Kind::datatype, 7, made_here, no_instance);
    EXPECT(registry.retire_to_quarantine(type, made_here) == 7 && type.is_live());
    registry.add(Kind::datatype, 7, made_here, no_instance);
    registry.retire(type, Life::freed, made_here);
    EXPECT(type.is_live() &&
           registry.retire_to_quarantine(type, made_here) == Registry::nothing_to_free &&
           !type.is_live());
}

UNIT_TEST(registry, a_handle_that_is_handed_out_again_gains_a_reference) {
    Object &object = add_type(7);
    EXPECT(&add_type(7) == &object && registry.count(type) == 1);
    EXPECT(registry.drop_spare_reference(object) && !registry.drop_spare_reference(object));
    EXPECT(registry.find(Kind::op, 7) == nullptr);

    Object &builtin = registry.add_predefined(type, 8, "MPI_INT", no_instance);
    registry.rename(builtin, "mine");
    registry.rename(object, "row");
    EXPECT(!registry.drop_spare_reference(add_type(8)));
    EXPECT(registry.facts(builtin).label == "MPI_INT");
    EXPECT(registry.facts(object).label == "datatype 1 \"row\"");
}

UNIT_TEST(registry, history_is_bounded_and_a_reference_outlasts_it) {
    Object &first = add_type(1);
    const Reference reference(first);
    EXPECT(first.mark_released(freed_here) && !first.mark_released(made_here));
    EXPECT(reference.get() == &first);
    registry.retire(first, Life::freed, made_here);
    registry.retire(add_type(2), Life::finalized, freed_here);
    for (Handle handle = 100; handle < 100 + Registry::history_length; handle++) {
        EXPECT(registry.facts(*registry.find(type, 1)).freed.call == &freeing_call);
        registry.retire(add_type(handle), Life::freed, freed_here);
    }
    EXPECT(registry.find(type, 1) == nullptr && registry.find(type, 2)->life == Life::finalized);
    EXPECT(&add_type(3) == &first && reference.get() == nullptr);
}

UNIT_TEST(registry, a_reused_handle_names_the_new_object) {
    const Reference old(add_type(1));
    registry.retire(*old.get(), Life::freed, freed_here);
    Object &reborn = add_type(1);
    for (Handle handle = 2; handle < 2 * Registry::history_length; handle++)
        registry.retire(add_type(handle), Life::freed, freed_here);
    EXPECT(registry.find(type, 1) == &reborn && old.get() == nullptr);
}

UNIT_TEST(registry, each_held_handle_comes_back_once) {
    constexpr Handle count = 2 * Registry::quarantine_length + 3;
    std::vector<Handle> back;
    for (Handle handle = 1; handle <= count; handle++) {
        const Handle oldest = registry.retire_to_quarantine(add_type(handle), freed_here);
        EXPECT((oldest != Registry::nothing_to_free) == (handle > Registry::quarantine_length));
        if (oldest != Registry::nothing_to_free) back.push_back(oldest);
    }
    std::vector<Handle> rest = registry.drain_quarantine(type);
    std::ranges::sort(rest);
    back.insert(back.end(), rest.begin(), rest.end());
    EXPECT(back.size() == count && registry.drain_quarantine(type).empty());
    for (Handle index = 0; index < count; index++) EXPECT(back[index] == index + 1);
}

UNIT_TEST(registry, lookups_hold_while_another_thread_adds_and_retires) {
    concurrent = true;
    constexpr Handle steady = 200;
    std::vector<Object *> records;
    for (Handle handle = 0; handle < steady; handle++) records.push_back(&add_type(handle));
    std::atomic<bool> done{false};
    in_threads(3, [&](int thread) {
        for (Handle handle = 0; thread > 0 && !done; handle = (handle + 1) % steady) {
            EXPECT(registry.find(type, handle) == records[handle]);
            EXPECT(registry.find(type, ~handle) == nullptr);
        }
        if (thread > 0) return;
        for (Handle handle = steady; handle < 30'000; handle++) {
            Object &object = add_type(handle);
            if (handle % 8 != 0) registry.retire(object, Life::freed, freed_here);
        }
        done = true;
    });
}

// One process plays every member.
UNIT_TEST(registry, the_balance_is_zero_when_members_agree_even_after_a_free) {
    std::vector<Object *> members;
    for (int rank = 0; rank < 3; rank++)
        members.push_back(&registry.add(Kind::comm, rank, made_here, world_instance,
                                        std::make_unique<CommState>(Membership{9, rank, 3})));
    for (Object *member : members) {
        member->comm_state->log.enter({&barrier}, nullptr);
        EXPECT((registry.checksum().sum == 0) == (member == members.back()));
    }
    members[0]->comm_state->log.enter_free(freeing_call, nullptr);
    registry.retire(*members[0], Life::freed, freed_here);
    EXPECT(registry.checksum().sum == 0 && !registry.checksum().any_limited);

    members[1]->comm_state->log.enter({&bcast, 0}, nullptr);
    members[2]->comm_state->log.enter({&bcast, 1}, nullptr);
    EXPECT(members[1]->comm_state->log.digest() != members[2]->comm_state->log.digest());
    limit_proof(members[2]->comm_state->log.limit, watch::LimitReason::failed_collective);
    registry.retire(*members[2], Life::freed, freed_here);
    EXPECT(registry.checksum().sum != 0 && registry.checksum().any_limited);
}

UNIT_TEST(registry, a_trace_is_read_whole_while_it_is_written) {
    constexpr int steps = 20'000;
    watch::CollectiveLog log;
    in_threads(2, [&](int thread) {
        for (int entry = 1; thread == 0 && entry <= steps; entry++)
            log.enter({&bcast, entry, 0, entry}, nullptr);
        for (watch::CollectiveLog::View view; thread == 1 && view.entered < steps;) {
            view = log.view();
            auto number = static_cast<int>(view.entered - view.recent.size());
            for (const watch::CollectiveLog::Entry &entry : view.recent)
                EXPECT(entry.args.root == ++number && entry.args.bytes == number);
        }
    });
}

UNIT_TEST(registry, a_log_has_its_latest_sites_at_every_length) {
    static constexpr std::array<char, 300> code{};
    watch::CollectiveLog log;
    for (const char &place : code) {
        const std::uint64_t entered = log.enter({&bcast}, &place);
        const std::vector<Site> sites = log.sites(entered);
        EXPECT(sites.size() == std::min(entered, watch::CollectiveLog::remembered_sites));
        const char *expected = &place + 1 - sites.size();
        for (const Site &site : sites) EXPECT(site.return_address == expected++);
    }
}

} // namespace exeunt::unit::registry_test
