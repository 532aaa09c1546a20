// An unwind takes a microsecond, which is more than a send. So it is done once for each call
// instruction in a binding, to learn the size of that frame, and later calls step over the frame.
#include "symbolize/runtimes/bindings.hpp"

#include "symbolize/return_address.hpp"
#include "symbolize/runtimes/memory.hpp"
#include "symbolize/source.hpp"
#include "util/hash.hpp"

#include <algorithm>
#include <bit>
#include <unwind.h>

namespace exeunt::symbolize::bindings {

namespace {

// mpif.h, use mpi, use mpi_f08 and C++ are four libraries at most.
constinit std::array<AddressRange, 8> ranges{};
constinit std::size_t range_count = 0;

// A frame that holds an automatic array may be smaller next time. A step of no more than this
// still ends on the stack, since the thread's first frames and its own data lie above.
constexpr std::uint32_t largest_frame = 2048;
constexpr int most_frames = 8;

struct FrameShape {
    std::uint32_t size = 0; // 0 if it cannot be stepped over
    std::uint32_t return_address_at = 0;
};

class Caller final : public PlaceSource {
public:
    explicit Caller(const void *return_address)
        : return_address_(return_address), key_(Modules().key_of(return_address)) {}

    [[nodiscard]] SourceFrame locate() const override { return symbolize::locate(return_address_); }
    [[nodiscard]] std::uint64_t key() const override { return key_; }

private:
    const void *return_address_;
    std::uint64_t key_;
};

bool is_in_binding(Address address) {
    for (std::size_t index = 0; index < range_count; index++)
        if (ranges[index].holds(reinterpret_cast<const void *>(address))) return true;
    return false;
}

struct Frame {
    Address return_address = 0;
    Address stack_pointer = 0;
};

// The frame that called `from`, by the unwind tables. Empty if they end before it.
[[gnu::noinline]] Frame unwind_one(Frame from) {
    struct Search {
        Frame from;
        Frame found = {};
        bool is_next = false;
    } search{from};
    const auto visit = [](_Unwind_Context *context, void *data) {
        auto &state = *static_cast<Search *>(data);
        const Frame frame = {_Unwind_GetIP(context), _Unwind_GetCFA(context)};
        if (state.is_next) {
            state.found = frame;
            return _URC_END_OF_STACK;
        }
        state.is_next = frame.return_address == state.from.return_address;
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, &search);
    return search.found;
}

FrameShape learn_shape(Frame frame) {
    const Frame caller = unwind_one(frame);
    const Address size = caller.stack_pointer - frame.stack_pointer;
    if (caller.return_address == 0 || size > largest_frame) return {};
    for (Address at = size; at >= sizeof(Address);) {
        at -= sizeof(Address);
        if (without_signature(load(frame.stack_pointer + at)) == caller.return_address)
            return {static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(at)};
    }
    return {};
}

// 0 if a frame has no known shape.
Address step_past_bindings(Frame frame) {
    for (int depth = 0; depth < most_frames; depth++) {
        const PlaceTable::Entry *step = places.intern(
            frame.return_address * golden_ratio,
            reinterpret_cast<const void *>(frame.return_address), [frame](auto &entry) {
                entry.hint = std::bit_cast<std::uint64_t>(learn_shape(frame));
            });
        const auto shape = std::bit_cast<FrameShape>(step == nullptr ? 0 : step->hint);
        if (shape.size == 0) return 0;
        frame = {without_signature(load(frame.stack_pointer + shape.return_address_at)),
                 frame.stack_pointer + shape.size};
        if (!is_in_binding(frame.return_address)) return frame.return_address;
    }
    return 0;
}

Address unwind_past_bindings(Frame frame) {
    for (int depth = 0; depth < most_frames && is_in_binding(frame.return_address); depth++)
        frame = unwind_one(frame);
    return frame.return_address;
}

std::uint64_t hash_of(Address inner, Address users) {
    return (std::rotl(inner * golden_ratio, 32) + users) * golden_ratio;
}

} // namespace

bool find() {
    const Modules modules;
    for (const Module &module : modules.all())
        if (is_language_binding(module.name) && range_count < ranges.size())
            ranges.at(range_count++) = module.range;
    return range_count > 0;
}

const PlaceTable::Entry *place_of_call(const void *return_address, const void *stack_pointer) {
    const Frame frame = {address_of(return_address), address_of(stack_pointer)};
    if (!is_in_binding(frame.return_address)) return nullptr;
    // Only an unwind makes an entry, so a step that has read some other word finds none.
    if (const auto *known = places.find(hash_of(frame.return_address, step_past_bindings(frame))))
        return known;
    const Address users = unwind_past_bindings(frame);
    if (users == 0) return nullptr;
    return places.intern(
        hash_of(frame.return_address, users), return_address,
        [users](auto &entry) { entry.source = new Caller(reinterpret_cast<const void *>(users)); });
}

} // namespace exeunt::symbolize::bindings
