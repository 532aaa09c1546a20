#include "symbolize/frame_pointer.hpp"

#include "util/process/modules.hpp"
#include "util/process/proc.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <sys/auxv.h>

namespace exeunt::symbolize {

namespace {

using Walk = std::vector<std::uint64_t>;

// What a frame pointer points to.
struct FrameRecord {
    std::uintptr_t callers_frame_pointer = 0;
    std::uintptr_t return_address = 0;
};

constexpr std::uintptr_t largest_frame = std::uintptr_t{16} << 20;
constexpr int most_records_tried = 64;
constexpr std::uintptr_t unknown_target = 0;

const void *as_pointer(std::uintptr_t address) {
    return reinterpret_cast<const void *>(address); // NOLINT(performance-no-int-to-ptr)
}

#if defined(__x86_64__)

// An entry of the procedure linkage table is "[endbr64] [bnd] jmp *offset(%rip)".
std::uintptr_t past_linkage_table(std::uintptr_t target) {
    constexpr std::uint32_t endbr64 = 0xfa1e0ff3;
    constexpr std::uint8_t bnd = 0xf2;
    constexpr std::uint16_t jump = 0x25ff;
    std::uintptr_t at = target;
    if (proc::read_value<std::uint32_t>(at) == endbr64) at += 4;
    if (proc::read_value<std::uint8_t>(at) == bnd) at += 1;
    if (proc::read_value<std::uint16_t>(at) != jump) return target;
    return proc::read_value<std::uintptr_t>(at + 6 + proc::read_value<std::int32_t>(at + 2));
}

// Nothing unless a call instruction ends at `address`.
std::optional<std::uintptr_t> target_of_call_before(std::uintptr_t address) {
    constexpr std::uint8_t direct_call = 0xe8;
    if (proc::read_value<std::uint8_t>(address - 5) == direct_call)
        return past_linkage_table(address + proc::read_value<std::int32_t>(address - 4));
    // A call through a pointer is opcode 0xff with 2 in bits 3 to 5 of the next byte.
    for (const int length : {2, 3, 4, 6, 7})
        if ((proc::read_value<std::uint16_t>(address - length) & 0x38ff) == 0x10ff)
            return unknown_target;
    return std::nullopt;
}

#else

// Other processors' unwind tables use the frame pointer only around alloca.
std::optional<std::uintptr_t> target_of_call_before(std::uintptr_t /*address*/) {
    return std::nullopt;
}

#endif

// Looks for the record of the frame at which a walk broke off. The frame's variables may still
// hold records of calls that have returned, so each is judged by the call that made it.
class RecordSearch {
public:
    RecordSearch(const CallerRegisters &registers, Walk broken)
        : registers_(registers), broken_(std::move(broken)), found_(broken_) {
        const SourceFrame frame = locate(as_pointer(broken_.back() + 1));
        if (!frame.function.empty()) function_start_ = broken_.back() + 1 - frame.offset;
    }

    Walk run() {
        constexpr std::uintptr_t word = sizeof(std::uintptr_t);
        std::vector<std::uintptr_t> words(4096);
        std::uintptr_t address = registers_.stack_pointer;
        while (address - registers_.stack_pointer < largest_frame) {
            const std::size_t bytes =
                proc::read_memory(address, std::as_writable_bytes(std::span(words)));
            if (bytes < word) break;
            for (const std::uintptr_t value : std::span(words).first(bytes / word)) {
                if (settles_it(address - offsetof(FrameRecord, return_address), value))
                    return found_;
                address += word;
            }
        }
        return found_;
    }

private:
    // A call of this very function settles it. Failing that, the first call that may have been
    // one stands.
    bool settles_it(std::uintptr_t record, std::uintptr_t return_address) {
        if (modules_.holding(as_pointer(return_address)) == nullptr) return false;
        const auto target = target_of_call_before(return_address);
        if (!target) return false;
        const bool is_exact = function_start_ == *target;
        const bool is_possible = (*target == unknown_target || !function_start_) &&
                                 *target <= broken_.back() &&
                                 std::ranges::count(broken_, return_address - 1) == 0;
        if (!is_exact && (!is_possible || found_ != broken_)) return false;
        registers_.frame_pointer = record;
        Walk walk = walk_stack(registers_);
        if (is_exact || reaches_start(walk)) found_ = std::move(walk);
        return is_exact || ++tried_ == most_records_tried;
    }

    // The main thread began at the program's entry point, and any other in the C library.
    [[nodiscard]] bool reaches_start(const Walk &walk) const {
        constexpr std::uintptr_t entry_size = 64;
        const Module *module = modules_.holding(as_pointer(walk.back()));
        return walk.back() - getauxval(AT_ENTRY) < entry_size ||
               (walk.size() > broken_.size() + 1 && module != nullptr &&
                module->name.starts_with("libc.so"));
    }

    const Modules modules_;
    CallerRegisters registers_;
    const Walk broken_;
    Walk found_;
    std::optional<std::uintptr_t> function_start_;
    int tried_ = 0;
};

} // namespace

std::vector<std::uint64_t> walk_stack_without_frame_pointer(CallerRegisters registers) {
    registers.frame_pointer = 0;
    Walk walk = walk_stack(registers);
    // A made-up record shows whether it was for want of the frame pointer that the walk ended.
    const FrameRecord made_up = {0, registers.return_address};
    registers.frame_pointer = reinterpret_cast<std::uintptr_t>(&made_up);
    if (walk_stack(registers).size() <= walk.size()) return walk;
    return RecordSearch(registers, std::move(walk)).run();
}

} // namespace exeunt::symbolize
