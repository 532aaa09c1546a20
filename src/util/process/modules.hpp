// The executable and libraries of this process, by address.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace exeunt {

struct AddressRange {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;

    [[nodiscard]] bool holds(const void *address) const {
        return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
    }
};

struct Module {
    std::string name; // without its folder; empty for the executable
    AddressRange range;
    std::string path = {};   // as the loader has it
    std::uintptr_t bias = 0; // what the loader has added to its addresses

    // Whether its name begins with one of these.
    [[nodiscard]] bool is_among(std::span<const std::string_view> prefixes) const;
};

// What is loaded now.
class Modules {
public:
    Modules();

    [[nodiscard]] const std::vector<Module> &all() const { return modules_; }
    [[nodiscard]] const Module *holding(const void *address) const;

    // The same in every process that has the module, wherever it is loaded.
    [[nodiscard]] std::uint64_t key_of(const void *address) const;

private:
    std::vector<Module> modules_; // by address
};

// The module that holds one address. Its range is empty if there is none.
Module module_holding(const void *address);

// The loader gives the executable no path. This is the kernel's, even if the file has been deleted.
std::string executable_path();

// How many modules this process has unloaded.
std::uint64_t modules_unloaded();
// Changes whenever a module is loaded or unloaded.
std::uint64_t loader_generation();

// An upper bound on the thread-local data of one thread.
std::size_t thread_local_bytes();

// The calling thread's copy of each module's. It allocates nothing.
void visit_thread_local_blocks(void (*visit)(const void *start, std::size_t size));

// Whether a library other than the core calls that function of another.
bool any_library_imports(std::string_view function);

// Those that call one of these functions of another, the executable among them.
std::vector<Module> modules_importing(std::span<const std::string_view> functions);

// The path of a file in the core's private folder. Empty if the core is not a library.
std::string private_file(std::string_view name);

} // namespace exeunt
