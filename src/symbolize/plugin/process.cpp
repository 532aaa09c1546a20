#include "symbolize/plugin/process.hpp"

#include "symbolize/return_address.hpp"
#include "util/process/proc.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <string_view>

namespace exeunt::symbolize::plugin {
namespace {

constexpr const char *own_executable = "/proc/self/exe";

bool is_own_executable(std::string_view name) {
    std::array<char, PATH_MAX> path{};
    const ssize_t size = readlink(own_executable, path.data(), path.size());
    return size > 0 && name == std::string_view(path.data(), static_cast<std::size_t>(size));
}

// A file that was deleted or replaced has this mark in /proc/self/maps. The executable can still
// be opened; of a library, libdw reads what is in memory, which has exported names and unwind
// tables. So it does of the kernel's vDSO, which has no file.
int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, char **file,
             Elf **elf) {
    if (is_own_executable(name)) {
        *elf = open_elf(own_executable).release();
    } else if (std::string_view(name).ends_with(" (deleted)") ||
               std::string_view(name).starts_with("[vdso")) {
        return dwfl_linux_proc_find_elf(module, data, name, base, file, elf);
    } else if (name[0] == '/') {
        *elf = open_elf(name).release();
    }
    return -1;
}

// DebugInfo finds separate files, since libdw would keep their descriptors open.
int find_no_debug_file(Dwfl_Module * /*module*/, void ** /*data*/, const char * /*name*/,
                       Dwarf_Addr /*base*/, const char * /*file*/, const char * /*link*/,
                       GElf_Word /*checksum*/, char ** /*found*/) {
    return -1;
}

pid_t no_next_thread(Dwfl * /*dwfl*/, void * /*registers*/, void ** /*thread_data*/) {
    return 0;
}

bool get_thread(Dwfl * /*dwfl*/, pid_t /*id*/, void *registers, void **thread_data) {
    *thread_data = registers;
    return true;
}

// Through the kernel, so that a stack which has gone gives an error and no fault. libdw 0.188 does
// not remove signatures, and the only words that an unwind needs are addresses.
bool read_word(Dwfl * /*dwfl*/, Dwarf_Addr address, Dwarf_Word *word, void * /*registers*/) {
    if (proc::read_memory(address, std::as_writable_bytes(std::span(word, 1))) != sizeof *word)
        return false;
    *word = without_signature(*word);
    return true;
}

// The numbers are DWARF's, from each processor's ABI.
bool set_registers([[maybe_unused]] Dwfl_Thread *thread, [[maybe_unused]] void *data) {
#if defined(__x86_64__) || defined(__aarch64__)
#if defined(__x86_64__)
    constexpr int frame_pointer = 6;
    constexpr int stack_pointer = 7;
#else
    constexpr int frame_pointer = 29;
    constexpr int stack_pointer = 31;
#endif
    const auto &from = *static_cast<const exeunt_registers *>(data);
    dwfl_thread_state_register_pc(thread, from.pc);
    return dwfl_thread_state_registers(thread, frame_pointer, 1, &from.frame_pointer) &&
           dwfl_thread_state_registers(thread, stack_pointer, 1, &from.stack_pointer);
#else
    return false;
#endif
}

int store_frame(Dwfl_Frame *frame, void *data) {
    auto &room = *static_cast<std::span<std::uint64_t> *>(data);
    Dwarf_Addr pc = 0;
    bool is_exact = false;
    if (room.empty() || !dwfl_frame_pc(frame, &pc, &is_exact)) return DWARF_CB_ABORT;
    room.front() = is_exact ? pc : pc - 1;
    room = room.subspan(1);
    return DWARF_CB_OK;
}

void name_by_symbol(Dwfl_Module *module, Dwarf_Addr pc, exeunt_frame &frame) {
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(module, pc, &offset, &symbol, nullptr, nullptr, nullptr);
    // In a stripped file the nearest symbol may be another function's.
    if (name == nullptr || offset >= symbol.st_size) return;
    frame.function = name;
    frame.function_start = pc - offset;
}

constexpr Dwfl_Callbacks file_callbacks = {find_elf, find_no_debug_file, nullptr, nullptr};
constexpr Dwfl_Thread_Callbacks thread_callbacks = {no_next_thread, get_thread, read_word,
                                                    set_registers,  nullptr,    nullptr};

} // namespace

Process::Process() : dwfl_(dwfl_begin(&file_callbacks)) {
    if (!dwfl_) return;
    if (dwfl_linux_proc_report(dwfl_.get(), getpid()) != 0 ||
        dwfl_report_end(dwfl_.get(), nullptr, nullptr) != 0) {
        dwfl_.reset();
        return;
    }
    // Our own file tells the architecture. Left to itself, libdw would try any mapped file.
    Dwarf_Addr bias = 0;
    Dwfl_Module *plugin = dwfl_addrmodule(dwfl_.get(), reinterpret_cast<Dwarf_Addr>(&find_elf));
    dwfl_attach_state(dwfl_.get(), dwfl_module_getelf(plugin, &bias), getpid(), &thread_callbacks,
                      &registers_);
}

std::vector<exeunt_frame> Process::frames_at(Dwarf_Addr pc) {
    Dwfl_Module *module = dwfl_addrmodule(dwfl_.get(), pc);
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    if (elf == nullptr) return {};
    const char *path =
        dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    auto frames = debug_info_.try_emplace(module, elf, path, bias).first->second.frames_at(pc);
    if (frames.empty()) frames.push_back({"", "", 0, 0, 0});
    if (*frames.back().function == '\0') name_by_symbol(module, pc, frames.back());
    return frames;
}

std::size_t Process::unwind(const exeunt_registers &from, std::span<std::uint64_t> pcs) {
    registers_ = from;
    std::span<std::uint64_t> room = pcs;
    dwfl_getthread_frames(dwfl_.get(), getpid(), store_frame, &room); // an error only ends it
    return pcs.size() - room.size();
}

} // namespace exeunt::symbolize::plugin
