// Julia's code and its runtime keep frame pointers. A call notes the chain of return addresses,
// and their lines are looked up only when they are wanted.
#include "symbolize/runtimes/julia.hpp"

#include "symbolize/return_address.hpp"
#include "symbolize/runtimes/memory.hpp"
#include "symbolize/source.hpp"
#include "util/hash.hpp"

#include <cstdlib>
#include <dlfcn.h>

namespace exeunt::symbolize::julia {

namespace {

// As jl_frame_t. The array and its strings come from malloc.
struct Frame {
    char *function;
    char *file;
    int line;
    void *code;
    int from_c;
    int inlined;
};

// None of these is a safepoint, so none waits for the collector.
struct Runtime {
    void *(*gc_stack)() = nullptr;
    void *(*current_task)() = nullptr;
    void (*task_stack)(void *, Address *, Address *, Address *, Address *) = nullptr;
    std::int8_t (*is_in_finalizer)() = nullptr;
    int (*function_info)(Frame **, Address, int, int) = nullptr;
};

constinit Runtime runtime;
constinit std::atomic<bool> is_found{false};

// Enough to reach the user's line from a finalizer, through the collector and an allocation.
constexpr std::size_t most_frames = 24;

class Callers final : public PlaceSource {
public:
    Callers(std::span<const std::uint64_t> pcs, bool in_finalizer)
        : pcs_(pcs.begin(), pcs.end()), in_finalizer_(in_finalizer) {}

    [[nodiscard]] SourceFrame locate() const override {
        std::vector<SourceFrame> frames;
        for (const std::uint64_t &pc : pcs_) {
            for (SourceFrame &frame : users_frames({&pc, 1})) frames.push_back(std::move(frame));
            if (!frames.empty() && owner_of(frames[users_frame(frames)]) == Owner::user) break;
        }
        if (frames.empty()) return {};
        SourceFrame found = frames[users_frame(frames)];
        if (in_finalizer_) found.via = "a finalizer";
        return found;
    }

    // Compiled code lies elsewhere in each process, so only the line is the same.
    [[nodiscard]] std::uint64_t key() const override {
        if (key_ == 0) key_ = mix(key_of_line(locate()), in_finalizer_ ? 1 : 0);
        return key_;
    }

private:
    std::vector<std::uint64_t> pcs_;
    bool in_finalizer_;
    mutable Relaxed<std::uint64_t> key_;
};

} // namespace

bool find() {
    const auto resolve = []<class Function>(Function *&function, const char *name) {
        function = reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
        return function != nullptr;
    };
    is_found = resolve(runtime.gc_stack, "jl_get_pgcstack") &&
               resolve(runtime.current_task, "jl_get_current_task") &&
               resolve(runtime.task_stack, "jl_active_task_stack") &&
               resolve(runtime.is_in_finalizer, "jl_gc_is_in_finalizer") &&
               resolve(runtime.function_info, "jl_getFunctionInfo");
    return is_found;
}

bool found() {
    return is_found;
}

const PlaceTable::Entry *place_of_call(const void *return_address, const void *stack_pointer,
                                       const void *frame_pointer) {
    if (runtime.gc_stack() == nullptr) return nullptr;
    Address unused = 0;
    AddressRange stack;
    runtime.task_stack(runtime.current_task(), &unused, &unused, &stack.begin, &stack.end);
    if (!stack.holds(stack_pointer)) return nullptr;

    std::array<std::uint64_t, most_frames> pcs = {address_of(return_address) - 1};
    std::size_t count = 1;
    const bool in_finalizer = runtime.is_in_finalizer() != 0;
    std::uint64_t hash = mix(pcs[0], in_finalizer ? 1 : 0);
    // A frame record is the caller's frame pointer and then the return address. Julia's bounds
    // for a thread's first task are a guess, so a record must also lie near the last one.
    constexpr Address largest_frame = 1 << 16;
    for (Address floor = address_of(stack_pointer), record = address_of(frame_pointer);
         count < most_frames && record - floor < largest_frame && record % sizeof(Address) == 0 &&
         record + 2 * sizeof(Address) <= stack.end;
         floor = record + 1, record = load(record)) {
        pcs[count] = without_signature(load(record + sizeof(Address))) - 1;
        hash = mix(hash, pcs[count++]);
    }
    return places.intern(hash, return_address, [&](auto &entry) {
        entry.source = new Callers(std::span(pcs).first(count), in_finalizer);
    });
}

std::vector<SourceFrame> frames_at(std::uintptr_t pc) {
    if (!is_found) return {};
    Frame *found = nullptr;
    const int count = runtime.function_info(&found, pc, 1, 0);
    std::vector<SourceFrame> frames;
    for (const Frame &frame : std::span(found, count)) {
        if (frame.function != nullptr && frame.file != nullptr && frame.line > 0)
            frames.push_back({frame.function, frame.file, frame.line, ""});
        std::free(frame.function);
        std::free(frame.file);
    }
    std::free(found);
    return frames;
}

} // namespace exeunt::symbolize::julia
