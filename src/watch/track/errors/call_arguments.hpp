// The arguments of the call that a thread is in, as raw words, for the report if it fails.
#pragma once

#include "util/site.hpp"

#include <array>
#include <atomic>
#include <cstring>

namespace exeunt::watch {

class CallArguments {
public:
    template <class... Values>
    [[gnu::always_inline]] void note(const CallInfo &call, const Values &...values) {
        static_assert(sizeof...(Values) <= most);
        // A signal handler's call that comes from here on finds the slot in use, and saves these.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        call_ = &call;
        [[maybe_unused]] std::uint64_t *word = words_.data();
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle may be a pointer
        (std::memcpy(word++, &values, sizeof(Values)), ...);
    }

    // False for a call that notes none, or if a callback has made another call since.
    [[nodiscard]] bool are_of(const CallInfo *call) const {
        return call != nullptr && call == call_;
    }

    template <class Value>
    [[nodiscard]] Value get(std::size_t index) const {
        Value value{};
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle may be a pointer
        std::memcpy(&value, &words_.at(index), sizeof(Value));
        return value;
    }

private:
    static constexpr std::size_t most = 23;

    const CallInfo *call_ = nullptr;
    std::array<std::uint64_t, most> words_{};
};

} // namespace exeunt::watch
