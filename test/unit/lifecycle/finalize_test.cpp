#include "lifecycle/fake_engine_ops.hpp"
#include "lifecycle/finalize/cleanup.hpp"
#include "report/support.hpp"

#include <algorithm>
#include <csignal>
#include <list>

namespace exeunt::unit::finalize_test {

using namespace lifecycle;
using objects::Object;
using objects::Reference;

UNIT_TEST(state, the_queries_follow_the_standard) {
    EXPECT(state.begin_finalize() == Phase::uninitialized && !state.usable());
    EXPECT(state.begin_init() == Phase::uninitialized && !state.initialized());
    state.fail_init();
    EXPECT(state.begin_init() == Phase::uninitialized && state.begin_init() == Phase::initializing);
    state.end_init();
    state.open_session();
    state.disown();
    EXPECT(!state.usable() && state.sessions() == 1 && state.initialized());
    state.reclaim();
    state.begin_finalize();
    EXPECT(state.initialized() && !state.finalized() && state.world_is_open());
    state.close_world();
    state.end_finalize();
    EXPECT(state.initialized() && state.finalized() && state.usable());
    state.close_session();
    EXPECT(!state.usable() && state.begin_init() == Phase::finalized);
}

UNIT_TEST(state, one_of_racing_finalizers_wins) {
    std::vector<State> states(2000);
    std::vector<std::atomic<int>> winners(states.size());
    for (State &one : states) one.begin_init(), one.end_init();
    in_threads(4, [&](int) {
        for (std::size_t index = 0; index < states.size(); index++) {
            states[index].open_session();
            if (states[index].begin_finalize() == Phase::initialized) winners[index]++;
            EXPECT(states[index].initialized() && states[index].usable());
        }
    });
    for (std::size_t index = 0; index < states.size(); index++)
        EXPECT(winners[index] == 1 && states[index].sessions() == 4);
}

std::atomic<int> signals_seen;
std::atomic<bool> saw_nonsense;

UNIT_TEST(state, a_signal_handler_may_ask_during_a_step) {
    state.begin_init();
    state.end_init();
    std::signal(SIGUSR1, [](int) {
        if (!state.initialized() || state.finalized() || !state.usable()) saw_nonsense = true;
        signals_seen++;
    });
    const pthread_t stepper = pthread_self();
    std::thread sender([&] {
        for (; signals_seen < 50; usleep(100)) pthread_kill(stepper, SIGUSR1);
    });
    while (signals_seen < 50) state.begin_finalize(), state.interrupt_finalize();
    sender.join();
    EXPECT(!saw_nonsense);
}

// Each piece of user code logs its name, and then does its `action`.
class Program : public FakeEngineOps {
public:
    using Action = std::function<int()>;

    void attach(Object &object, const std::string &name, const Action &action = {}) {
        object.attributes.set(object.handle, new_keyval(calling(code(name, action))), value_of(1));
    }
    bool hook(Stage stage, const std::string &name, const Action &action = {}) {
        const auto run = [](void *data) { return (*static_cast<OnDelete *>(data))(0); };
        return hooks().add(stage, {name, run, &code(name, action)}).has_value();
    }
    void release(Object &object, const Action &action = {}) {
        const auto run = [](void *data) { (*static_cast<OnDelete *>(data))(0); };
        object.mark_released(freed_here);
        released_collectively.push({Reference(object), freed_here, run,
                                    &code("reclaim" + std::to_string(object.handle), action)});
    }
    int collect() { return lifecycle::collect(watch::own_slot(), *this, *this); }

private:
    OnDelete &code(const std::string &name, const Action &action) {
        return code_.emplace_back(
            [=, this](std::intptr_t) { return note(name), action ? action() : 0; });
    }

    std::list<OnDelete> code_;
};

int throw_it() {
    throw Thrown();
}

UNIT_TEST(finalize, stages_and_their_hooks_run_in_order) {
    Program job;
    job.attach(Program::add(Kind::datatype, 10), "type");
    Object &window = Program::add(Kind::window, 20);
    window.comm_state->epochs->begin_lock({.site = made_here});
    job.attach(window, "window");
    Program::add(Kind::file, 30);
    job.attach(job.world(), "world");
    job.attach(job.self(), "older");
    job.attach(job.self(), "newer", [] { return state.phase() == Phase::finalizing ? 0 : 1; });
    for (std::size_t stage = 0; stage < stage_count; stage++)
        job.hook(static_cast<Stage>(stage), std::to_string(stage));
    EXPECT(job.finalize() == 0 && state.finalized() && !state.usable());
    ASSERT_TEXT(job.log,
                "0 newer older 1 world 2 unlock 3 4 window type 5 free30 free20 free10 6 engine");
}

UNIT_TEST(finalize, a_failure_stops_nothing_and_the_first_is_returned) {
    Program job;
    job.attach(job.self(), "second", [] { return 2; });
    job.attach(job.self(), "first", [] { return 1; });
    job.hook(Stage::barrier, "hook", [] { return 3; });
    EXPECT(job.finalize() == 1 && state.finalized());
    ASSERT_TEXT(job.log, "first second hook engine");
}

UNIT_TEST(finalize, it_resumes_after_each_throw_and_repeats_nothing) {
    Program job;
    job.attach(job.self(), "after");
    job.attach(job.self(), "self", throw_it);
    job.hook(Stage::barrier, "hook", throw_it);
    job.attach(Program::add(Kind::window, 20), "window", throw_it);
    job.release(Program::add(Kind::window, 22), throw_it);
    int interruptions = 0;
    for (; throws([&] { job.finalize(); }); interruptions++)
        EXPECT(state.phase() == Phase::initialized && state.usable());
    EXPECT(interruptions == 4 && state.finalized());
    EXPECT(job.log.starts_with("self after hook ") && job.log.ends_with(" engine"));
    for (const char *event : {"window", "free20", "free22", "reclaim22"})
        EXPECT(job.log.find(event) != std::string::npos &&
               job.log.find(event) == job.log.rfind(event));
}

UNIT_TEST(finalize, user_code_may_add_more_until_its_stage_is_over) {
    Program job;
    job.hook(Stage::self_callbacks, "older");
    job.hook(Stage::self_callbacks, "newer",
             [&] { return !job.hook(Stage::self_callbacks, "added"); });
    job.attach(job.self(), "self", [&] { return !job.hook(Stage::self_callbacks, "by-callback"); });
    job.attach(job.world(), "world", [&] {
        job.attach(job.self(), "self-again");
        return job.hook(Stage::self_callbacks, "late");
    });
    Object &window = Program::add(Kind::window, 20);
    job.attach(Program::add(Kind::datatype, 10), "type",
               [&] { return job.attach(window, "window"), 0; });
    EXPECT(job.finalize() == 0 && !job.hook(Stage::engine, "late"));
    ASSERT_TEXT(
        job.log,
        "newer added older self by-callback world self-again type window free20 free10 engine");
}

UNIT_TEST(cleanup, what_all_members_released_is_freed_once_in_the_agreed_order) {
    Program job;
    job.release(Program::add(Kind::comm, 10, 2));
    job.release(Program::add(Kind::window, 24, 2));
    job.release(Program::add(Kind::window, 22, 3));
    job.release(Program::add(Kind::window, 20, 2));
    job.release(Program::add(Kind::file, 30, 2));
    job.peers_offers = {24 + 1, 30, 10, 22, 20}; // the odd one asks for a fence
    EXPECT(job.collect() == 0 && job.collect() == 0);
    ASSERT_TEXT(job.log,
                "free30 reclaim30 free20 reclaim20 fence free24 reclaim24 free10 reclaim10");
    job.log.clear();
    job.finalize();
    ASSERT_TEXT(job.log, "engine reclaim22");
    EXPECT(!released_collectively.push({Reference(job.self()), freed_here}));
}

UNIT_TEST(cleanup, a_window_in_an_epoch_waits_and_a_throw_loses_no_release) {
    Program job;
    Object &locked = Program::add(Kind::window, 20);
    locked.comm_state->epochs->begin_lock({.site = made_here});
    job.release(locked);
    Object &thrower = Program::add(Kind::window, 22);
    job.attach(thrower, "callback", [&] { return thrower.is_live() ? throw_it() : 0; });
    job.release(thrower);
    EXPECT(throws([&] { job.collect(); }) && !thrower.is_live());
    job.collect();
    job.finalize();
    ASSERT_TEXT(job.log, "callback free22 reclaim22 unlock free20 reclaim20 engine");
}

UNIT_TEST(cleanup, each_release_of_a_datatype_drops_one_reference) {
    Program job;
    Object &type = Program::add(Kind::datatype, 10);
    Program::add(Kind::datatype, 10);
    job.attach(type, "callback");
    for (const char *expected : {"free10", "free10 callback free10", "free10 callback free10"}) {
        released_datatypes.push({Reference(type), freed_here});
        job.collect();
        ASSERT_TEXT(job.log, expected);
    }
}

UNIT_TEST(cleanup, threads_release_while_another_collects_and_finalizes) {
    FakeEngineOps job;
    constexpr std::size_t count = 600;
    std::vector<std::atomic<int>> reclaims(count);
    std::vector<Release> releases;
    for (std::size_t index = 0; index < count; index++)
        releases.push_back({Reference(FakeEngineOps::add(Kind::window, 10 + 2 * index)), freed_here,
                            [](void *times) { ++*static_cast<std::atomic<int> *>(times); },
                            &reclaims[index]});
    std::atomic<std::size_t> next{0};
    const auto release_all = [&] {
        for (std::size_t index = 0; (index = next++) < count; usleep(10)) {
            Object *window = releases[index].object.get();
            if (window == nullptr || !window->mark_released(freed_here) ||
                !released_collectively.push(releases[index]))
                reclaims[index]++;
        }
    };
    std::jthread first(release_all);
    std::jthread second(release_all);
    while (next < count / 2) collect(watch::own_slot(), job, job);
    job.finalize();
    first.join();
    second.join();
    EXPECT(std::count(reclaims.begin(), reclaims.end(), 1) == count);
    EXPECT(std::ranges::count(job.log, 'f') == count);
}

UNIT_TEST(finalize, threads_use_attributes_and_free_keyvals_meanwhile) {
    concurrent = true;
    FakeEngineOps job;
    const std::array bearers = {&job.self(), &job.world(), &FakeEngineOps::add(Kind::window, 20),
                                &FakeEngineOps::add(Kind::datatype, 10)};
    constexpr int most_values = 20'000;
    std::vector<std::atomic<int>> deletions(most_values + 3);
    const OnDelete count = [&](std::intptr_t value) { return deletions.at(value)++, 0; };
    std::atomic<int> values{0};
    const auto use_attributes = [&] {
        for (int value = 0; !state.finalized() && (value = ++values) < most_values;) {
            attr::Store &store = bearers.at(value % bearers.size())->attributes;
            attr::Keyval *keyval = attr::keyvals.acquire(new_keyval(calling(count)).number);
            if (keyval == nullptr) continue; // finalize has freed it
            store.set(0, *keyval, value_of(value));
            const std::intptr_t found = number_in(store, keyval->number);
            EXPECT(found == value || (found == 0 && state.phase() >= Phase::finalizing));
            if (value % 3 == 0) store.erase(0, *keyval);
            attr::keyvals.free(*keyval, freed_here);
            attr::keyvals.unref(*keyval);
        }
    };
    std::jthread first(use_attributes);
    std::jthread second(use_attributes);
    while (values < 500) std::this_thread::yield();
    EXPECT(job.finalize() == 0);
    first.join();
    second.join();
    EXPECT(std::count(deletions.begin(), deletions.end(), 1) >= 498);
    EXPECT(std::ranges::all_of(deletions, [](const auto &times) { return times <= 1; }));
}

} // namespace exeunt::unit::finalize_test
