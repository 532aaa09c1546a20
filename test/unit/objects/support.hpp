// What the tests of the core share. Check forks for each test, so the core's globals start fresh.
#pragma once

#include "objects/attr/store.hpp"

#include <functional>
#include <thread>
#include <vector>

#include "unit.hpp"

// Unlike ck_assert, it costs nothing while it holds, so it suits loops and threads.
#define EXPECT(...)                                                                                \
    exeunt::unit::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace exeunt::unit {

inline void expect(bool holds, const char *text, const char *file, int line) {
    if (!holds) ck_abort_msg("%s:%d: %s", file, line, text);
}

inline constexpr CallInfo making_call{"MPI_Make"};
inline constexpr CallInfo freeing_call{"MPI_Free"};
inline constexpr Site made_here{&making_call};
inline constexpr Site freed_here{&freeing_call};

struct Thrown {};

inline bool throws(const std::function<void()> &action) {
    try {
        action();
    } catch (const Thrown &) {
        return true;
    }
    return false;
}

// The threads start together.
inline void in_threads(int count, const std::function<void(int index)> &work) {
    std::atomic<int> ready{0};
    std::vector<std::thread> threads;
    for (int index = 0; index < count; index++)
        threads.emplace_back([&, index] {
            for (ready++; ready < count;) std::this_thread::yield();
            work(index);
        });
    for (std::thread &thread : threads) thread.join();
}

inline attr::Value value_of(std::intptr_t number) {
    return attr::Value::from_c(reinterpret_cast<void *>(number));
}

// 0 if the key has no value.
inline std::intptr_t number_in(const attr::Store &store, int key) {
    void *pointer = nullptr;
    return store.get(key, pointer) ? reinterpret_cast<std::intptr_t>(pointer) : 0;
}

using OnDelete = std::function<int(std::intptr_t value)>;

// `on_delete` must outlive the keyval's attributes.
inline attr::Callbacks calling(const OnDelete &on_delete) {
    return {.erase =
                [](const attr::Keyval &keyval, Handle, const attr::Value &value) {
                    return (*reinterpret_cast<const OnDelete *>(keyval.callbacks.extra_state))(
                        value.number);
                },
            .extra_state = reinterpret_cast<std::intptr_t>(&on_delete)};
}

inline attr::Keyval &new_keyval(const attr::Callbacks &callbacks = {}) {
    return *attr::keyvals.create(Kind::comm, callbacks, made_here);
}

} // namespace exeunt::unit
