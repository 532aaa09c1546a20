#include "symbolize/place.hpp"

#include "symbolize/python/interpreter.hpp"
#include "symbolize/python/places.hpp"
#include "symbolize/python/shutdown.hpp"
#include "symbolize/runtimes/bindings.hpp"
#include "symbolize/runtimes/julia.hpp"
#include "util/hash.hpp"

namespace exeunt::symbolize {

namespace {

constinit std::atomic<bool> has_looked{false};
constinit std::atomic<bool> has_bindings{false};
constinit std::atomic<bool> has_julia{false};

} // namespace

void find_readers() {
    if (has_looked.exchange(true)) return;
    has_bindings = bindings::find();
    has_julia = julia::find();
    if (python::find()) python::prepare_for_shutdown();
    has_readers = has_bindings || has_julia || python::found() != nullptr;
}

const void *place_of_call(const void *return_address, const void *stack_pointer,
                          const void *frame_pointer) {
    const PlaceTable::Entry *entry = nullptr;
    if (has_bindings) entry = bindings::place_of_call(return_address, stack_pointer);
    if (const python::Interpreter *python = python::found(); entry == nullptr && python != nullptr)
        entry = python::place_of_call(*python, return_address);
    if (entry == nullptr && has_julia)
        entry = julia::place_of_call(return_address, stack_pointer, frame_pointer);
    return entry != nullptr && entry->source != nullptr ? entry : return_address;
}

std::uint64_t key_of(const Modules &modules, const void *place) {
    const PlaceTable::Entry *entry = places.entry_at(place);
    if (entry == nullptr) return modules.key_of(place);
    // One line may make several calls. Code that is compiled at run time has no address in common.
    const void *inner = entry->return_address;
    return mix(entry->source->key(), modules.holding(inner) == nullptr ? 0 : modules.key_of(inner));
}

std::uint64_t identity_of(const void *place) {
    const PlaceTable::Entry *entry = places.entry_at(place);
    return entry == nullptr ? reinterpret_cast<std::uintptr_t>(place) : entry->source->key();
}

std::uint64_t key_of_line(const SourceFrame &frame) {
    return mix(hash_text(frame.file.empty() ? place(frame) : frame.file), frame.line);
}

} // namespace exeunt::symbolize
