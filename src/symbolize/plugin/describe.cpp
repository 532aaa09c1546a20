// The plugin's entry points. Its state has no destructor, so that it still works during exit.
#include "symbolize/plugin/describe.h"
#include "symbolize/plugin/cores.hpp"
#include "symbolize/plugin/process.hpp"

#include <exception>
#include <utility>

namespace exeunt::symbolize::plugin {
namespace {

Process *process_at(std::uint64_t generation) {
    static Process *process = nullptr;
    static std::uint64_t process_generation = 0;
    if (process == nullptr || !process->usable() || process_generation != generation) {
        delete std::exchange(process, nullptr); // first, or its mapped files would seem modules
        process = new Process;
        process_generation = generation;
    }
    return process->usable() ? process : nullptr;
}

void frames_at(std::uint64_t generation, std::uint64_t pc,
               void (*sink)(void *, const exeunt_frame *), void *context) noexcept {
    try {
        Process *process = process_at(generation);
        if (process == nullptr) return;
        for (const exeunt_frame &frame : process->frames_at(pc)) sink(context, &frame);
    } catch (const std::exception &) {
        return; // out of memory: the caller makes do with the module and offset
    }
}

std::size_t unwind(std::uint64_t generation, const exeunt_registers *from, std::uint64_t *pcs,
                   std::size_t room) noexcept {
    try {
        Process *process = process_at(generation);
        return process != nullptr ? process->unwind(*from, {pcs, room}) : 0;
    } catch (const std::exception &) {
        return 0;
    }
}

} // namespace
} // namespace exeunt::symbolize::plugin

extern "C" [[gnu::visibility("default")]] const exeunt_describer exeunt_describer_2 = {
    exeunt::symbolize::plugin::frames_at, exeunt::symbolize::plugin::unwind,
    exeunt::symbolize::plugin::load_topology, exeunt::symbolize::plugin::cores_of};
