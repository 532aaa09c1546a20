// The requests that a thread's wait or test was given. The engine overwrites the handles of those
// that it completes, so the call keeps a copy. It looks up no record beforehand: that is left for
// those that complete, and for the watch.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"

#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace exeunt::watch {

class AwaitedHandles {
public:
    // Around one call. `Native` is the engine's type of handle.
    template <class Native>
    class Scope {
    public:
        // `started` is the Request::sequence of the latest request so far. Once the engine has
        // completed one of these, it may give its handle to a later one.
        [[gnu::always_inline]] Scope(AwaitedHandles &awaited, std::span<const Native> handles,
                                     Handle null, std::uint64_t started)
            : awaited_(awaited) {
            if (handles.size_bytes() >= awaited.room_) [[unlikely]]
                awaited.make_room(handles.size_bytes(), sizeof(Native), null);
            if (!handles.empty())
                std::memcpy(awaited.copy_.bytes.get(), handles.data(), handles.size_bytes());
            awaited.room_ = 0;
            awaited.count_ = handles.size();
            awaited.started_ = started;
        }
        [[gnu::always_inline]] ~Scope() {
            awaited_.count_ = 0;
            awaited_.room_ = awaited_.copy_.size;
            if (awaited_.copy_.outer != nullptr) [[unlikely]]
                awaited_.resume_outer();
        }
        Scope(const Scope &) = delete;
        Scope &operator=(const Scope &) = delete;

    private:
        AwaitedHandles &awaited_;
    };

    // For the thread itself.
    template <class Native>
    [[nodiscard]] std::span<const Native> handles() const {
        return {reinterpret_cast<const Native *>(copy_.bytes.get()), count_};
    }
    [[nodiscard]] std::uint64_t started() const { return started_; }

    struct View {
        std::vector<Handle> handles; // those that are not null
        std::uint64_t started = 0;
    };
    // From any thread. It is empty outside such a call, and holds only while this one stands still.
    [[nodiscard]] View view() const;

private:
    struct Outer;
    struct Copy {
        std::unique_ptr<std::byte[]> bytes;
        std::size_t size = 0;
        std::unique_ptr<Outer> outer; // the call whose callback made this one
    };
    struct Outer {
        Copy copy;
        std::size_t count;
        std::uint64_t started;
    };

    [[gnu::cold]] void make_room(std::size_t size, std::size_t width, Handle null);
    [[gnu::cold]] void resume_outer();

    std::size_t room_ = 0; // in bytes; none while a call uses the copy
    Relaxed<std::size_t> count_;
    Relaxed<std::uint64_t> started_;
    mutable SpinLock lock_; // for replacing those below, and for other threads to read them
    Copy copy_;
    std::size_t width_ = 1;
    Handle null_ = 0;
};

} // namespace exeunt::watch
