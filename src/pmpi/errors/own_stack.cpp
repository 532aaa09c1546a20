#include "pmpi/errors/own_stack.hpp"

#include "engine/engine.hpp"

#include <unwind.h>

namespace exeunt::pmpi {

std::vector<std::uint64_t> own_stack(std::size_t most) {
    std::vector<std::uint64_t> stack;
    stack.reserve(most);
    const auto add_frame = [](_Unwind_Context *context, void *data) {
        auto &calls = *static_cast<std::vector<std::uint64_t> *>(data);
        const std::uintptr_t address = _Unwind_GetIP(context);
        if (address == 0) return _URC_END_OF_STACK;
        if (!engine::calls_itself(engine::from_handle<const void *>(address)))
            calls.push_back(address - 1);
        return calls.size() < calls.capacity() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add_frame, &stack);
    return stack;
}

} // namespace exeunt::pmpi
