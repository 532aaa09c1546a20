#include "symbolize/thread.hpp"

#include "symbolize/python/interpreter.hpp"
#include "symbolize/python/shutdown.hpp"
#include "symbolize/runtimes/cxx_exception.hpp"
#include "symbolize/source.hpp"

#include <algorithm>

namespace exeunt::symbolize {

namespace {

// Of a runaway recursion, both ends are kept.
constexpr std::ptrdiff_t most_frames_at_each_end = 128;

void append(std::vector<SourceFrame> &frames, const std::vector<SourceFrame> &more) {
    frames.insert(frames.end(), more.begin(), more.end());
}

std::vector<SourceFrame> with_python_frames(int thread_id, std::span<const std::uint64_t> pcs) {
    const std::vector<SourceFrame> script = python::frames_of(thread_id);
    if (script.empty()) return users_frames(pcs);
    const auto is_interpreter = [](std::uint64_t pc) {
        return python::found()->code.holds(reinterpret_cast<const void *>(pc));
    };
    const auto first = std::ranges::find_if(pcs, is_interpreter);
    std::vector<SourceFrame> frames = users_frames({pcs.begin(), first});
    append(frames, script);
    // A program that embeds the interpreter has frames of its own above it.
    const auto last = std::find_if(pcs.rbegin(), std::make_reverse_iterator(first), is_interpreter);
    if (first != pcs.end()) append(frames, users_frames({last.base(), pcs.end()}));
    return frames;
}

} // namespace

std::vector<SourceFrame> frames_of_thread(int thread_id, std::span<const std::uint64_t> pcs) {
    std::vector<SourceFrame> frames = with_python_frames(thread_id, pcs);
    if (std::ssize(frames) > 2 * most_frames_at_each_end)
        frames.erase(frames.begin() + most_frames_at_each_end,
                     frames.end() - most_frames_at_each_end);
    return frames;
}

std::vector<SourceFrame> frames_of_call(int thread_id, const void *place,
                                        std::span<const std::uint64_t> pcs) {
    std::vector<SourceFrame> frames = frames_of_thread(thread_id, pcs);
    if (places.entry_at(place) == nullptr) return frames;
    // The reader may know more than the stack shows, such as that a finalizer is running.
    const SourceFrame known = locate(place);
    const auto same = std::ranges::find(frames, key_of_line(known), key_of_line);
    if (same != frames.end())
        same->via = known.via;
    else if (known.module.empty())
        frames = {known};
    return frames;
}

CallStack stack_of_call(int thread_id, const void *place, const void *stack_pointer,
                        const void *frame_pointer) {
    CallStack stack;
    stack.frames =
        frames_of_call(thread_id, place,
                       walk_stack({address_of(native_return_address(place)),
                                   address_of(stack_pointer), address_of(frame_pointer)}));
    stack.exception = cxx::unwinding_exception(thread_id, address_of(stack_pointer));
    if (stack.exception.state == Exception::State::none)
        stack.exception = python::exception_of(thread_id, stack.frames);
    return stack;
}

} // namespace exeunt::symbolize
