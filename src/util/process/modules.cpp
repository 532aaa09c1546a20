#include "util/process/modules.hpp"

#include "util/hash.hpp"
#include "util/process/worker_thread.hpp"
#include "util/threading.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <mutex>
#include <span>
#include <unistd.h>

namespace exeunt {
namespace {

AddressRange range_of(const dl_phdr_info &info) {
    AddressRange range{UINTPTR_MAX, 0};
    for (const auto &segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
        if (segment.p_type != PT_LOAD) continue;
        const std::uintptr_t begin = info.dlpi_addr + segment.p_vaddr;
        range = {std::min(range.begin, begin), std::max(range.end, begin + segment.p_memsz)};
    }
    return range.end == 0 ? AddressRange{} : range;
}

Module module_of(const dl_phdr_info &info) {
    const std::string_view path = info.dlpi_name;
    return {std::string(path.substr(path.rfind('/') + 1)), range_of(info), std::string(path),
            info.dlpi_addr};
}

// glibc does not reset the lock of dl_iterate_phdr in a forked child. If one of our workers held it
// at that moment, the child would hang in its first dlopen or exception.
SpinLock &fork_exclusion() {
    static constinit SpinLock lock;
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { lock.lock(); }, [] { lock.unlock(); }, [] { lock.unlock(); });
    return lock;
}

// Null if it has no such entry.
template <class Table>
const Table *dynamic_table(const dl_phdr_info &info, int tag) {
    const std::span segments(info.dlpi_phdr, info.dlpi_phnum);
    const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
    if (dynamic == segments.end()) return nullptr;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    for (const auto *entry = reinterpret_cast<const ElfW(Dyn) *>(info.dlpi_addr + dynamic->p_vaddr);
         entry->d_tag != DT_NULL; entry++) {
        // The loader relocates the entry in place only where the section is writable.
        const ElfW(Addr) address = entry->d_un.d_ptr;
        if (entry->d_tag == tag)
            return reinterpret_cast<const Table *>(
                address < info.dlpi_addr ? address + info.dlpi_addr : address);
    }
    // NOLINTEND(performance-no-int-to-ptr)
    return nullptr;
}

bool imports(const dl_phdr_info &info, std::string_view function) {
    const auto *names = dynamic_table<char>(info, DT_STRTAB);
    const auto *symbols = dynamic_table<ElfW(Sym)>(info, DT_SYMTAB);
    // The second word counts the symbols: in the GNU table, those that are not defined here.
    const auto *hash = dynamic_table<ElfW(Word)>(info, DT_GNU_HASH);
    if (hash == nullptr) hash = dynamic_table<ElfW(Word)>(info, DT_HASH);
    return names != nullptr && symbols != nullptr && hash != nullptr &&
           std::ranges::any_of(std::span(symbols, hash[1]), [&](const ElfW(Sym) & symbol) {
               return symbol.st_shndx == SHN_UNDEF && function == names + symbol.st_name;
           });
}

const void *address_in_core() {
    return reinterpret_cast<const void *>(&address_in_core);
}

// `visit` returns true to stop.
template <class Visit>
void visit_modules(Visit visit) {
    std::unique_lock guard(fork_exclusion(), std::defer_lock);
    if (on_worker_thread) guard.lock();
    dl_iterate_phdr([](dl_phdr_info *info, std::size_t,
                       void *visitor) { return (*static_cast<Visit *>(visitor))(*info) ? 1 : 0; },
                    &visit);
}

std::uintptr_t start_of(const Module &module) {
    return module.range.begin;
}

} // namespace

bool Module::is_among(std::span<const std::string_view> prefixes) const {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

Modules::Modules() {
    visit_modules([this](const dl_phdr_info &info) {
        modules_.push_back(module_of(info));
        return false;
    });
    std::ranges::sort(modules_, {}, start_of);
}

const Module *Modules::holding(const void *address) const {
    const auto after =
        std::ranges::upper_bound(modules_, reinterpret_cast<std::uintptr_t>(address), {}, start_of);
    return after != modules_.begin() && after[-1].range.holds(address) ? &after[-1] : nullptr;
}

std::uint64_t Modules::key_of(const void *address) const {
    const auto value = reinterpret_cast<std::uintptr_t>(address);
    const Module *module = holding(address);
    return module == nullptr ? value : mix(hash_text(module->name), value - module->range.begin);
}

std::string executable_path() {
    std::array<char, PATH_MAX> buffer{};
    if (readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) <= 0)
        return program_invocation_name;
    constexpr std::string_view deleted = " (deleted)";
    std::string_view path = buffer.data();
    if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
    return std::string(path);
}

std::uint64_t modules_unloaded() {
    std::uint64_t count = 0;
    visit_modules([&](const dl_phdr_info &info) {
        count = info.dlpi_subs;
        return true;
    });
    return count;
}

std::uint64_t loader_generation() {
    std::uint64_t count = 0;
    visit_modules([&](const dl_phdr_info &info) {
        count = info.dlpi_adds + info.dlpi_subs;
        return true;
    });
    return count;
}

std::size_t thread_local_bytes() {
    std::size_t total = 0;
    visit_modules([&](const dl_phdr_info &info) {
        for (const auto &segment : std::span(info.dlpi_phdr, info.dlpi_phnum))
            if (segment.p_type == PT_TLS) total += segment.p_memsz + segment.p_align;
        return false;
    });
    return total;
}

void visit_thread_local_blocks(void (*visit)(const void *start, std::size_t size)) {
    visit_modules([&](const dl_phdr_info &info) {
        for (const auto &segment : std::span(info.dlpi_phdr, info.dlpi_phnum))
            if (segment.p_type == PT_TLS && info.dlpi_tls_data != nullptr)
                visit(info.dlpi_tls_data, segment.p_memsz);
        return false;
    });
}

bool any_library_imports(std::string_view function) {
    bool found = false;
    visit_modules([&](const dl_phdr_info &info) {
        found = *info.dlpi_name != '\0' && !range_of(info).holds(address_in_core()) &&
                imports(info, function);
        return found;
    });
    return found;
}

std::vector<Module> modules_importing(std::span<const std::string_view> functions) {
    std::vector<Module> found;
    visit_modules([&](const dl_phdr_info &info) {
        if (std::ranges::any_of(functions, [&](auto function) { return imports(info, function); }))
            found.push_back(module_of(info));
        return false;
    });
    return found;
}

std::string private_file(std::string_view name) {
    const std::string core = module_holding(address_in_core()).path;
    const std::size_t slash = core.rfind('/');
    return slash == std::string::npos ? "" : core.substr(0, slash) + "/exeunt/" + std::string(name);
}

Module module_holding(const void *address) {
    Module found;
    visit_modules([&](const dl_phdr_info &info) {
        if (!range_of(info).holds(address)) return false;
        found = module_of(info);
        return true;
    });
    return found;
}

} // namespace exeunt
