// CPython 3.11 to 3.14, found by its exported names. Its frames are read from memory, since the
// functions for that need the GIL.
#pragma once

#include "symbolize/frame.hpp"
#include "symbolize/runtimes/memory.hpp"
#include "util/process/modules.hpp"

#include <atomic>
#include <optional>
#include <vector>

namespace exeunt::symbolize::python {

// The offsets that differ between versions, for a 64-bit build with the GIL.
struct Layout {
    int minor_version;
    // In PyThreadState. Before 3.13 the current frame is one step further, in a _PyCFrame.
    Address thread_id, thread_exception, thread_frame;
    std::optional<Address> cframe_frame;
    Address frame_code, frame_previous, frame_owner;          // in _PyInterpreterFrame
    Address code_first_line, code_version, code_instructions; // in PyCodeObject
    Address ascii_text, other_text, tuple_items;
};

// And those that do not.
namespace offset {
constexpr Address object_type = 8;
constexpr Address object_size = 16; // of a string, bytes, tuple or list
constexpr Address frame_instruction = 56;
constexpr Address code_file = 112;
constexpr Address code_name = 128;
constexpr Address code_line_table = 136;
} // namespace offset

// From 3.14 on, the low bits of a frame's reference to its code are flags.
constexpr Address reference_flags = 3;

// Frames with this owner, or a later one, only mark where C called the interpreter.
constexpr char first_shim_owner = 3;

struct Interpreter {
    Layout layout{};
    AddressRange code; // the executable or library that holds it
    // These need no GIL.
    int (*is_initialized)() = nullptr;
    Address (*own_thread_state)() = nullptr;
    Address (*main_interpreter)() = nullptr;
    Address (*first_thread_state)(Address) = nullptr;
};

inline constinit std::atomic<const Interpreter *> found_interpreter{nullptr};

// False if there is none, or its version or build is not known.
bool find();

inline const Interpreter *found() {
    return found_interpreter.load(std::memory_order_acquire);
}

// What follows reads through the kernel. What has gone, or is not what it should be, is empty.

std::string type_name_of(Address object);

// Of a str, as UTF-8, or of a bytes. A longer one is cut short.
std::string text_of(Address object, std::size_t longest);

// Of a tuple or a list.
std::vector<Address> items_of(Address sequence);

// In a module's dictionary.
Address value_in(Address dictionary, std::string_view name);

// One instruction's part of the source.
struct Position {
    SourceFrame frame;
    int last_line = 0;
    int first_column = -1; // -1 if the columns are not known
    int end_column = -1;

    // With `via`, the name that the source calls there. That reads the file.
    [[nodiscard]] SourceFrame with_callee() const;
};

Address code_of(Address frame);
std::optional<Position> position_in(Address code, std::ptrdiff_t byte_offset);
std::optional<Position> position_of(Address frame);

Address thread_state_of(int thread_id);

// Innermost first.
std::vector<SourceFrame> frames_of(int thread_id);

} // namespace exeunt::symbolize::python
