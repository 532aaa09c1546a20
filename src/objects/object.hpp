// The record of one MPI object. Its memory is reused but never freed, so a lookup that races
// with a free reads a stale record at worst.
#pragma once

#include "objects/attr/store.hpp"
#include "objects/comm_state.hpp"
#include "util/object_kind.hpp"

#include <string>

namespace exeunt::objects {

enum class Life : std::uint8_t {
    live,
    released,  // given up by the user, and waiting for the other members to do the same
    freed,     // by the user
    finalized, // by the end of its instance
};

// The world model, a session, or none: such objects stay until the last instance ends.
using InstanceId = std::uint32_t;
constexpr InstanceId no_instance = 0;
constexpr InstanceId world_instance = 1;
constexpr InstanceId timeless = UINT32_MAX; // valid outside every instance, as an info is

// An operator, in a form that ranks can compare. 0 is none.
constexpr std::uint8_t user_op_code = UINT8_MAX;
inline constinit std::array<Relaxed<const char *>, user_op_code> predefined_op_names{};

struct Object {
    static constexpr std::int64_t unknown_size = -1;

    Relaxed<Handle> handle;
    std::atomic<Object *> next_in_bucket{nullptr};
    std::atomic<Life> life{Life::freed};
    Kind kind = Kind::comm;
    Relaxed<bool> predefined;
    Relaxed<bool> has_own_errhandler;
    Relaxed<bool> had_attributes;
    Relaxed<bool> frees_at_once; // the engine's free has a visible effect, or returns much memory
    Relaxed<bool> given_to_operator;
    Relaxed<bool> is_uncommitted; // of a datatype
    std::uint8_t op_code = user_op_code;
    bool indexed = false;
    std::uint8_t place_in_history = 0; // once freed
    attr::Store attributes;
    std::unique_ptr<CommState> comm_state;    // of a communicator, window or file
    Relaxed<std::int64_t> size{unknown_size}; // of a datatype
    // Of a datatype: a bound on the blocks that its description lists, and so on its memory.
    Relaxed<std::uint32_t> listed_blocks;
    Relaxed<std::uint64_t> number;     // counts objects of its kind, from 1
    Relaxed<std::uint32_t> references; // an engine may hand out one handle several times
    InstanceId instance = no_instance;
    Object *older = nullptr;
    Object *newer = nullptr;
    Site made;
    SharedSite freed;
    std::unique_ptr<std::string> name;

    [[nodiscard]] bool is_live() const {
        return life.load(std::memory_order_relaxed) == Life::live;
    }

    // The user is done with it, but the engine keeps it for now. False if it was not live.
    bool mark_released(Site site) {
        Life expected = Life::live;
        if (!life.compare_exchange_strong(expected, Life::released)) return false;
        freed.set(site);
        return true;
    }
};

// Stays safe to hold while user code runs, which may free the object.
class Reference {
public:
    explicit Reference(Object &object) : object_(&object), number_(object.number) {}

    // Null once the object is freed.
    [[nodiscard]] Object *get() const {
        return object_->number == number_ && object_->life <= Life::released ? object_ : nullptr;
    }

private:
    Object *object_;
    std::uint64_t number_;
};

} // namespace exeunt::objects
