#include "watch/track/awaited_handles.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

namespace exeunt::watch {

void AwaitedHandles::make_room(std::size_t size, std::size_t width, Handle null) {
    const std::size_t rounded = std::bit_ceil(size + 1);
    Copy larger{std::make_unique_for_overwrite<std::byte[]>(rounded), rounded, nullptr};
    // A call is also still open if its error handler has left by longjmp.
    if (room_ != copy_.size) larger.outer = std::make_unique<Outer>(Outer{{}, count_, started_});
    const std::lock_guard guard(lock_);
    std::swap(copy_, larger);
    if (copy_.outer != nullptr) copy_.outer->copy = std::move(larger);
    count_ = 0;
    width_ = width;
    null_ = null;
}

void AwaitedHandles::resume_outer() {
    const std::unique_ptr<Outer> outer = std::move(copy_.outer);
    const std::lock_guard guard(lock_);
    std::swap(copy_, outer->copy);
    room_ = 0;
    count_ = outer->count;
    started_ = outer->started;
}

// The thread may be writing the copy. The reader then finds that the call sequence has moved.
[[gnu::no_sanitize_thread]] AwaitedHandles::View AwaitedHandles::view() const {
    View view{{}, started_};
    const std::lock_guard guard(lock_);
    const std::byte *bytes = copy_.bytes.get();
    const std::size_t count = std::min<std::size_t>(count_, copy_.size / width_);
    for (std::size_t index = 0; index < count; index++) {
        const Handle handle = width_ == sizeof(Handle)
                                  ? reinterpret_cast<const Handle *>(bytes)[index]
                                  : reinterpret_cast<const std::uint32_t *>(bytes)[index];
        if (handle != null_) view.handles.push_back(handle);
    }
    return view;
}

} // namespace exeunt::watch
