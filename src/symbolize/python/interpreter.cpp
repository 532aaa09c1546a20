#include "symbolize/python/interpreter.hpp"

#include "symbolize/python/line_table.hpp"
#include "symbolize/source_text.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <dlfcn.h>
#include <unistd.h>

namespace exeunt::symbolize::python {

namespace {

// 3.11 has no version in a code object, so its first line stands in.
constexpr std::array<Layout, 4> layouts = {{
    {11, 160, 120, 56, 8, 32, 48, 69, 72, 72, 184, 48, 72, 24},
    {12, 144, 104, 56, 0, 0, 8, 70, 68, 92, 192, 40, 56, 24},
    {13, 160, 120, 72, std::nullopt, 0, 8, 70, 68, 92, 200, 40, 56, 24},
    {14, 160, 120, 72, std::nullopt, 0, 8, 74, 68, 92, 208, 40, 56, 32},
}};

constexpr Address type_name_at = 24;
constexpr Address type_size_at = 32;
constexpr Address next_thread_at = 8;

// These bound a walk over memory that changes meanwhile.
constexpr std::size_t most_frames = 1024;
constexpr std::size_t most_items = 1 << 14;

constinit Interpreter interpreter;

// The check catches a build with other headers on its objects, such as a free-threaded one.
const Layout *layout_of_build() {
    const auto *version = static_cast<const unsigned long *>(dlsym(RTLD_DEFAULT, "Py_Version"));
    if (version == nullptr || *version >> 24 != 3) return nullptr;
    const auto *layout =
        std::ranges::find(layouts, static_cast<int>(*version >> 16 & 0xff), &Layout::minor_version);
    const Address code_type = address_of(dlsym(RTLD_DEFAULT, "PyCode_Type"));
    return layout != layouts.end() && peek(code_type + type_size_at) == layout->code_instructions
               ? layout
               : nullptr;
}

void append_utf8(std::string &text, std::uint32_t point) {
    const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    constexpr std::array<std::uint32_t, 4> leads = {0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(leads.at(more) | point >> (6 * more));
    for (int left = more - 1; left >= 0; left--)
        text += static_cast<char>(0x80 | (point >> (6 * left) & 0x3f));
}

} // namespace

bool find() {
    const Layout *layout = layout_of_build();
    const auto resolve = []<class Function>(Function *&function, const char *name) {
        function = reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
        return function != nullptr;
    };
    if (layout == nullptr || !resolve(interpreter.is_initialized, "Py_IsInitialized") ||
        !resolve(interpreter.own_thread_state, "PyGILState_GetThisThreadState") ||
        !resolve(interpreter.main_interpreter, "PyInterpreterState_Main") ||
        !resolve(interpreter.first_thread_state, "PyInterpreterState_ThreadHead"))
        return false;
    const Address own = interpreter.is_initialized() != 0 ? interpreter.own_thread_state() : 0;
    if (own != 0 && peek<long>(own + layout->thread_id) != gettid()) return false;
    interpreter.layout = *layout;
    interpreter.code =
        module_holding(reinterpret_cast<const void *>(interpreter.is_initialized)).range;
    found_interpreter = &interpreter;
    return true;
}

std::string type_name_of(Address object) {
    return peek_c_string(peek(peek(object + offset::object_type) + type_name_at));
}

std::string text_of(Address object, std::size_t longest) {
    constexpr Address bytes_at = 32;
    constexpr Address state_at = 32;
    const std::string type = type_name_of(object);
    const std::size_t length = std::min(peek(object + offset::object_size), longest);
    if (type == "bytes") return peek_bytes(object + bytes_at, length);

    const auto state = peek<std::uint8_t>(object + state_at);
    const std::size_t width = state >> 2 & 7;
    const bool is_compact = (state & 0x20) != 0;
    const bool is_ascii = (state & 0x40) != 0;
    if (type != "str" || !is_compact || width == 0 || width > sizeof(std::uint32_t)) return {};
    if (is_ascii) return peek_bytes(object + interpreter.layout.ascii_text, length);
    const std::string points = peek_bytes(object + interpreter.layout.other_text, length * width);
    std::string text;
    for (std::size_t at = 0; at + width <= points.size(); at += width) {
        std::uint32_t point = 0;
        std::memcpy(&point, &points[at], width);
        append_utf8(text, point);
    }
    return text;
}

std::vector<Address> items_of(Address sequence) {
    constexpr Address list_items_at = 24;
    const std::string type = type_name_of(sequence);
    if (type != "tuple" && type != "list") return {};
    std::vector<Address> items(std::min(peek(sequence + offset::object_size), most_items));
    proc::read_memory(type == "list" ? peek(sequence + list_items_at)
                                     : sequence + interpreter.layout.tuple_items,
                      std::as_writable_bytes(std::span(items)));
    return items;
}

Address value_in(Address dictionary, std::string_view name) {
    constexpr Address keys_at = 32;
    struct Keys {
        std::int64_t references;
        std::uint8_t log2_size, log2_index_bytes, kind;
        std::uint32_t version;
        std::size_t usable, entries;
    };
    constexpr std::uint8_t only_strings = 1; // then an entry is a key and a value
    const Address keys = peek(dictionary + keys_at);
    const auto header = peek<Keys>(keys);
    if (header.kind != only_strings || header.log2_index_bytes >= 32) return 0;
    Address entry = keys + sizeof header + (Address{1} << header.log2_index_bytes);
    for (std::size_t left = std::min(header.entries, most_items); left > 0;
         left--, entry += 2 * sizeof(Address))
        if (text_of(peek(entry), name.size() + 1) == name) return peek(entry + sizeof(Address));
    return 0;
}

SourceFrame Position::with_callee() const {
    SourceFrame named = frame;
    if (first_column >= 0)
        named.via = callee_in(
            source_between(frame.file, {frame.line, first_column}, {last_line, end_column}));
    return named;
}

Address code_of(Address frame) {
    return peek(frame + interpreter.layout.frame_code) & ~reference_flags;
}

std::optional<Position> position_in(Address code, std::ptrdiff_t byte_offset) {
    constexpr std::size_t longest_table = 1 << 24;
    if (type_name_of(code) != "code") return std::nullopt;
    const auto span =
        find_in_line_table(text_of(peek(code + offset::code_line_table), longest_table),
                           peek<int>(code + interpreter.layout.code_first_line), byte_offset);
    std::string file = text_of(peek(code + offset::code_file), PATH_MAX);
    if (!span || file.empty()) return std::nullopt;
    std::string function = text_of(peek(code + offset::code_name), NAME_MAX);
    return Position{{std::move(function), std::move(file), span->line, ""},
                    span->last_line,
                    span->first_column,
                    span->end_column};
}

std::optional<Position> position_of(Address frame) {
    if (peek<char>(frame + interpreter.layout.frame_owner) >= first_shim_owner) return std::nullopt;
    const Address code = code_of(frame);
    return position_in(code,
                       static_cast<std::ptrdiff_t>(peek(frame + offset::frame_instruction) - code -
                                                   interpreter.layout.code_instructions));
}

// The main interpreter's state is static, so it can be asked for its threads at any time.
Address thread_state_of(int thread_id) {
    const Address main = found() != nullptr && interpreter.is_initialized() != 0
                             ? interpreter.main_interpreter()
                             : 0;
    Address state = main == 0 ? 0 : interpreter.first_thread_state(main);
    for (std::size_t left = most_items; state != 0 && left > 0;
         left--, state = peek(state + next_thread_at))
        if (peek<long>(state + interpreter.layout.thread_id) == thread_id) return state;
    return 0;
}

std::vector<SourceFrame> frames_of(int thread_id) {
    const Address state = thread_state_of(thread_id);
    if (state == 0) return {};
    const Layout &layout = interpreter.layout;
    Address frame = peek(state + layout.thread_frame);
    if (layout.cframe_frame) frame = peek(frame + *layout.cframe_frame);
    std::vector<Position> positions;
    std::vector<SourceFrame> frames;
    for (std::size_t left = most_frames; frame != 0 && left > 0;
         left--, frame = peek(frame + layout.frame_previous))
        if (const std::optional<Position> position = position_of(frame)) {
            positions.push_back(*position);
            frames.push_back(position->frame);
        }
    if (frames.empty()) return {};
    const std::size_t users = users_frame(frames);
    frames[users] = positions[users].with_callee();
    return frames;
}

} // namespace exeunt::symbolize::python
