// The layouts are those of the Itanium C++ ABI, sections 1.2 and 2.2.
#include "symbolize/runtimes/cxx_exception.hpp"

#include "symbolize/function_name.hpp"
#include "symbolize/runtimes/memory.hpp"
#include "util/relaxed.hpp"

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <unistd.h>
#include <vector>

namespace exeunt::symbolize::cxx {

namespace {

struct ThreadState {
    Relaxed<int> thread_id;
    Relaxed<Address> globals; // its __cxa_eh_globals
};

// The latest threads.
constinit std::array<ThreadState, 256> threads{};
constinit std::atomic<std::size_t> threads_noted{0};

constexpr Address uncaught_count_at = 8; // in __cxa_eh_globals

// A thrown object's headers, as libstdc++ has them.
struct Header {
    std::int32_t references;
    alignas(16) Address type;
    std::array<Address, 4> handlers;
    std::int32_t catches; // negative once it is thrown again
    std::array<Address, 4> unwinder_cache;
    alignas(16) std::uint64_t language;
};

constexpr std::uint64_t gnu_cxx = 0x474e5543432b2b00; // "GNUCC++"
constexpr std::int32_t most_references = 64;          // a freed header holds a pointer there

std::string type_of_exception(Address unwind_header) {
    if (unwind_header == 0 || unwind_header % alignof(Header) != 0) return {};
    const auto header = peek<Header>(unwind_header - offsetof(Header, language));
    if (header.language != gnu_cxx || header.catches > 0 || header.references < 1 ||
        header.references > most_references)
        return {};
    std::string name = peek_c_string(peek(header.type + sizeof(Address)));
    if (name.starts_with('*')) name.erase(0, 1); // the mark of a type with internal linkage
    return type_name(name);
}

// No list holds an exception in flight. But the frame that runs destructors keeps its address, on
// the stack or in a register that one of its callees has saved there.
std::string search_stack(Address stack_pointer) {
    constexpr Address page = 4096; // the smallest, so a read never spans two of any size
    constexpr Address bytes_above = 256 << 10;
    constexpr Address bytes_below = 16 << 10;
    const auto search_page = [](Address start) {
        std::array<Address, page / sizeof(Address)> words{};
        proc::read_memory(start, std::as_writable_bytes(std::span(words)));
        for (const Address word : words)
            if (std::string type = type_of_exception(word); !type.empty()) return type;
        return std::string();
    };
    const Address middle = stack_pointer / page * page;
    for (Address distance = 0; distance < bytes_above; distance += page) {
        std::string type = search_page(middle + distance);
        if (type.empty() && distance < bytes_below) type = search_page(middle - distance - page);
        if (!type.empty()) return type;
    }
    return {};
}

} // namespace

void note_thread() {
    // The program's own, since the core's copy of libstdc++ is hidden.
    auto *const globals = reinterpret_cast<void *(*)()>(dlsym(RTLD_DEFAULT, "__cxa_get_globals"));
    if (globals == nullptr) return;
    const int self = gettid();
    auto *state =
        std::ranges::find(threads, self, [](const auto &each) { return each.thread_id.get(); });
    if (state == threads.end()) state = &threads.at(threads_noted++ % threads.size());
    *state = {self, address_of(globals())};
}

Exception unwinding_exception(int thread_id, std::uintptr_t stack_pointer) {
    for (const ThreadState &state : threads)
        if (state.thread_id == thread_id && peek<unsigned>(state.globals + uncaught_count_at) > 0)
            return {Exception::State::unwinding, search_stack(stack_pointer)};
    return {};
}

} // namespace exeunt::symbolize::cxx
