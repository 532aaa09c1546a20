#include "symbolize/source.hpp"

#include "symbolize/describer.hpp"
#include "symbolize/function_name.hpp"
#include "symbolize/runtimes/julia.hpp"
#include "symbolize/source_text.hpp"
#include "util/process/modules.hpp"
#include "util/process/process_id.hpp"
#include "util/process/worker_thread.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <climits>
#include <optional>

namespace exeunt::symbolize {
namespace {

constexpr std::size_t deepest_stack = 1024;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// The frames at one call instruction, innermost first.
struct Call {
    std::uintptr_t return_address = 0;
    SourceFrame bare; // its module and offset
    std::vector<SourceFrame> frames = {};
    bool in_main = false;
};

bool is_fortran_file(std::string_view path) {
    const std::string_view ending = path.substr(path.rfind('.') + 1);
    return starts_with_any(ending, {"f", "F", "inc"});
}

// Without debug info there is only the symbol, which is "solve_" for an external procedure.
bool is_fortran_symbol(std::string_view name) {
    return name.size() > 1 && name.ends_with('_') && !name.ends_with("__") &&
           std::islower(static_cast<unsigned char>(name[0])) != 0 &&
           name.find("::") == std::string_view::npos;
}

void add_frame(Call &call, const exeunt_frame &found) {
    if (call.in_main) return; // a Fortran program may be inlined into the compiler's own main
    SourceFrame frame = call.bare;
    frame.function = function_name(found.function);
    if (!frame.function.empty()) frame.offset = call.return_address - found.function_start;
    if (found.line > 0) {
        frame.file = found.file;
        frame.line = found.line;
    }
    call.in_main = found.is_main != 0 || frame.function == "main" || frame.function == "MAIN__";
    if (is_fortran_file(frame.file))
        frame.function = procedure_as_written(read_source(frame.file), frame.function);
    if (frame.file.empty() && is_fortran_symbol(frame.function)) frame.function.pop_back();
    call.frames.push_back(std::move(frame));
}

void receive_frame(void *call, const exeunt_frame *found) noexcept {
    try {
        add_frame(*static_cast<Call *>(call), *found);
    } catch (const std::bad_alloc &) {
        return; // it must not pass through the plugin's own C++ library
    }
}

void add_exported_name(Call &call) {
    Dl_info symbol{};
    // It takes the loader's lock, which a worker must not wait for.
    if (!on_worker_thread) dladdr(reinterpret_cast<const void *>(call.return_address - 1), &symbol);
    add_frame(call, {symbol.dli_sname != nullptr ? symbol.dli_sname : "", "", 0,
                     reinterpret_cast<std::uintptr_t>(symbol.dli_saddr), 0});
}

std::optional<Call> call_in_compiled_code(std::uintptr_t pc) {
    Call call = {pc + 1, {}, julia::frames_at(pc)};
    if (call.frames.empty()) return std::nullopt;
    return call;
}

// It has at least one frame, unless the address is in no code that is known.
std::optional<Call> call_at(std::uintptr_t pc) {
    Call call = {pc + 1, {}};
    {
        const Describer plugin;
        const Module module = module_holding(reinterpret_cast<const void *>(pc));
        if (module.range.end == 0) return call_in_compiled_code(pc);
        call.bare.module = module.path.empty() ? executable_path() : module.path;
        call.bare.offset = call.return_address - module.bias;
        if (plugin) plugin->frames_at(loader_generation(), pc, receive_frame, &call);
    }
    if (call.frames.empty()) add_exported_name(call);
    return call;
}

// The engines' C++ bindings are mostly inline, so they end up in the user's own module.
bool is_cxx_binding(const SourceFrame &frame) {
    return file_name(frame.file) == "mpicxx.h" ||
           frame.file.find("ompi/mpi/cxx/") != std::string::npos ||
           starts_with_any(frame.function, {"MPI::", "PMPI::"});
}

bool is_users(const SourceFrame &frame) {
    return !is_cxx_binding(frame) && !is_language_binding(frame.module) &&
           !file_name(frame.module).starts_with("libexeunt.so");
}

// For a stack with no main: that of a thread, of a stripped program, or of exit.
void drop_startup(std::vector<SourceFrame> &frames) {
    const auto start = std::ranges::find_if(
        frames, [](const auto &frame) { return frame.function.starts_with("__libc_start_"); });
    frames.erase(start, frames.end());
    while (!frames.empty() && starts_with_any(file_name(frames.back().module),
                                              {"libc.so", "libpthread.so", "ld-linux"})) {
        frames.pop_back();
    }
}

} // namespace

SourceFrame locate(const void *place) {
    if (const PlaceTable::Entry *entry = places.entry_at(place)) return entry->source->locate();
    const auto address = reinterpret_cast<std::uintptr_t>(place);
    const std::optional<Call> call = call_at(address - 1);
    if (!call) return {"", "", 0, "", address};
    const auto users = std::ranges::find_if_not(call->frames, is_cxx_binding);
    return users != call->frames.end() ? *users : call->frames.back();
}

std::vector<std::uint64_t> walk_stack(const CallerRegisters &registers) {
    const exeunt_registers from = {registers.return_address - 1, registers.stack_pointer,
                                   registers.frame_pointer};
    std::vector<std::uint64_t> pcs(deepest_stack);
    const Describer plugin;
    pcs.resize(plugin ? plugin->unwind(loader_generation(), &from, pcs.data(), pcs.size()) : 0);
    if (pcs.empty()) pcs.push_back(from.pc);
    return pcs;
}

std::vector<SourceFrame> users_frames(std::span<const std::uint64_t> pcs) {
    std::vector<SourceFrame> frames;
    for (const std::uint64_t pc : pcs) {
        const std::optional<Call> call = call_at(pc);
        if (!call && julia::found()) continue; // its wrappers have no lines
        if (!call) break;
        std::ranges::copy_if(call->frames, std::back_inserter(frames), is_users);
        if (call->in_main) return frames;
    }
    drop_startup(frames);
    return frames;
}

Locality locality_of(int thread_id) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    exeunt_cores cores = {-1, -1, 0, 0};
    if (const Describer plugin(Describer::Dependencies::topology); plugin)
        plugin->cores_of(thread_id, &cores);
    return {host.data(),   cores.package, cores.core,
            cores.allowed, cores.on_host, own_process_id().pid_namespace};
}

} // namespace exeunt::symbolize
