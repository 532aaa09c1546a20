// The plugin's entry points. Its state has no destructor, so that it still works during exit.
#include "report/describe/describe.h"
#include "report/describe/cores.hpp"
#include "report/describe/process.hpp"

#include <exception>
#include <utility>

namespace exeunt::describe {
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
} // namespace exeunt::describe

extern "C" [[gnu::visibility("default")]] const exeunt_describer exeunt_describer_2 = {
    exeunt::describe::frames_at, exeunt::describe::unwind, exeunt::describe::load_topology,
    exeunt::describe::cores_of};
