// Named functions that a program adds to a stage of finalize.
#pragma once

#include "util/threading.hpp"

#include <array>
#include <map>
#include <optional>
#include <string>

namespace exeunt::lifecycle {

enum class Stage : std::uint8_t {
    self_callbacks,
    world_callbacks,
    epochs,
    barrier,
    object_callbacks,
    free_leftovers,
    engine,
};
constexpr std::size_t stage_count = 7;

struct Hook {
    std::string name;
    int (*function)(void *data) = nullptr;
    void *data = nullptr;
};

class Hooks {
public:
    using Id = std::uint64_t;

    // Nothing if the stage is over.
    std::optional<Id> add(Stage stage, Hook hook);
    bool remove(Id id);

    // Removes the newest. With `close`, a stage that has none left takes no more.
    std::optional<Hook> take(Stage stage, bool close);

private:
    SpinLock lock_;
    Id last_id_ = 0;
    std::size_t closed_stages_ = 0;
    std::array<std::map<Id, Hook>, stage_count> by_stage_;
};

Hooks &hooks();

} // namespace exeunt::lifecycle
