// This runs in every MPI call of a script. A line that has called before costs a few loads and one
// look into the table.
#include "symbolize/python/places.hpp"

#include "util/hash.hpp"

#include <bit>

namespace exeunt::symbolize::python {

namespace {

// How far the user's line is looked for, beyond the frames of installed packages.
constexpr int most_frames = 32;

// An entry's hint is its Owner, plus one if it has a line.
constexpr std::uint64_t hint_of(Owner owner) {
    return static_cast<std::uint64_t>(owner) + 1;
}

class Line final : public PlaceSource {
public:
    explicit Line(Position position)
        : position_(std::move(position)), key_(key_of_line(position_.frame)) {}

    [[nodiscard]] SourceFrame locate() const override { return position_.with_callee(); }
    [[nodiscard]] std::uint64_t key() const override { return key_; }

private:
    Position position_;
    std::uint64_t key_;
};

// A binding's function that ends in its MPI call returns straight into the interpreter.
Owner owner_of_caller(const void *return_address) {
    if (found()->code.holds(return_address)) return Owner::runtime;
    return owner_of_module(module_holding(return_address).path);
}

void fill(PlaceTable::Entry &entry, Address frame) {
    if (owner_of_caller(entry.return_address) == Owner::user) {
        entry.hint = hint_of(Owner::user); // the user's own extension has the better line
    } else if (std::optional<Position> position = position_of(frame)) {
        entry.hint = hint_of(owner_of(position->frame));
        entry.source = new Line(std::move(*position));
    }
}

// A binding finalizes MPI when the interpreter has gone.
const PlaceTable::Entry *place_at_exit(const void *return_address) {
    return places.intern(mix(address_of(return_address), 0), return_address, [](auto &entry) {
        if (owner_of_caller(entry.return_address) == Owner::runtime)
            entry.source = new Line(Position{{"Python's exit", "", 0, ""}});
    });
}

// The memory of a code object is reused, so its other fields go into the hash too.
std::uint64_t hash_of(const Layout &layout, Address frame, const void *return_address) {
    const Address code = load(frame + layout.frame_code) & ~reference_flags;
    const std::uint64_t call =
        address_of(return_address) * golden_ratio + load(frame + offset::frame_instruction);
    const std::uint64_t source =
        load(code + offset::code_line_table) * golden_ratio + load(code + offset::code_file);
    return (call + std::rotl(source, 21) +
            std::rotl<std::uint64_t>(load<std::uint32_t>(code + layout.code_version), 42)) *
           golden_ratio;
}

} // namespace

const PlaceTable::Entry *place_of_call(const Interpreter &interpreter, const void *return_address) {
    // From then on, the main thread frees the states of the others.
    if (interpreter.is_initialized() == 0) [[unlikely]]
        return place_at_exit(return_address);
    const Address state = interpreter.own_thread_state();
    if (state == 0) return nullptr;
    const Layout &layout = interpreter.layout;
    Address frame = load(state + layout.thread_frame);
    if (layout.cframe_frame) frame = load(frame + *layout.cframe_frame);

    const PlaceTable::Entry *best = nullptr;
    for (int depth = 0; frame != 0 && depth < most_frames;
         depth++, frame = load(frame + layout.frame_previous)) {
        if (load<char>(frame + layout.frame_owner) >= first_shim_owner) continue;
        const PlaceTable::Entry *entry =
            places.intern(hash_of(layout, frame, return_address), return_address,
                          [frame](auto &fresh) { fill(fresh, frame); });
        if (entry == nullptr || entry->hint == hint_of(Owner::user)) return entry;
        if (best == nullptr || entry->hint > best->hint) best = entry;
    }
    return best;
}

} // namespace exeunt::symbolize::python
