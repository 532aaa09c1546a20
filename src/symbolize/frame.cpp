#include "symbolize/frame.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cinttypes>
#include <cstdio>

namespace exeunt::symbolize {

namespace {

using Texts = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Texts prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool holds_any(std::string_view text, Texts parts) {
    return std::ranges::any_of(
        parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_in_python_package(std::string_view path) {
    return holds_any(path, {"/site-packages/", "/dist-packages/"});
}

bool is_in_python_binding(std::string_view path) {
    if (file_name(path).starts_with("test_")) return false;
    return holds_any(path, {"-packages/mpi4py/", "-packages/h5py/", "-packages/petsc4py/",
                            "/src/mpi4py/", "/src/petsc4py/", "/lib/petsc4py/"});
}

// Julia names the files of its own library by relative paths.
Owner owner_of_julia_file(std::string_view path) {
    if (!path.starts_with('/') || holds_any(path, {"/share/julia/base/", "/share/julia/stdlib/",
                                                   "/packages/MPI/", "/MPI/src/", "/MPI.jl/src/"}))
        return Owner::runtime;
    return holds_any(path, {"julia/packages/"}) ? Owner::library : Owner::user;
}

Owner owner_of_file(std::string_view path) {
    if (path.ends_with(".jl")) return owner_of_julia_file(path);
    if (is_in_python_binding(path)) return Owner::runtime;
    if (is_in_python_package(path)) return Owner::library;
    if (path.starts_with("<frozen ") ||
        holds_any(path, {"/lib/python3.", "/lib64/python3.", "/include/c++/"}))
        return Owner::runtime;
    const bool is_installed_header =
        starts_with_any(path, {"/usr/include/", "/usr/local/include/", "/usr/lib/"}) ||
        (holds_any(path, {"/opt/"}) && holds_any(path, {"/include/"}));
    // Such as bin/pytest, which only starts a package.
    const bool is_launcher =
        path.substr(0, path.rfind('/')).ends_with("/bin") && !holds_any(file_name(path), {"."});
    return is_installed_header || is_launcher ? Owner::library : Owner::user;
}

std::string hexadecimal(std::uint64_t value) {
    std::array<char, sizeof "0x0123456789abcdef"> text{};
    (void)std::snprintf(text.data(), text.size(), "0x%" PRIx64, value);
    return text.data();
}

// "comm.Dup" adds nothing to MPI_Comm_dup, and neither does "MPI.Win.Allocate" to MPI_Win_allocate.
bool is_same_name(std::string_view call, std::string_view via) {
    call = call.substr(0, call.find('('));
    if (call.ends_with("_c")) call.remove_suffix(2);
    via = via.substr(via.rfind('.') + 1);
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return call.size() > via.size() && call[call.size() - via.size() - 1] == '_' &&
           std::ranges::equal(call.substr(call.size() - via.size()), via, {}, lower, lower);
}

} // namespace

Owner owner_of_module(std::string_view path) {
    const std::string_view name = file_name(path);
    if (is_in_python_binding(path) || name == "julia" || holds_any(path, {"/lib/julia/"}) ||
        starts_with_any(name, {"libc.so", "libm.so", "ld-linux", "linux-vdso", "libpthread.so",
                               "libstdc++.so", "libgomp.so", "libomp.so", "libgfortran.so",
                               "libffi.so", "libjulia", "libpython3", "_ctypes."}))
        return Owner::runtime;
    if (!holds_any(name, {".so"})) return Owner::user;
    return is_in_python_package(path) ||
                   starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"}) ||
                   starts_with_any(name, {"libhdf5", "libnetcdf", "libpnetcdf", "libpetsc"})
               ? Owner::library
               : Owner::user;
}

Owner owner_of(const SourceFrame &frame) {
    if (starts_with_any(frame.function, {"std::", "__gnu_cxx::"})) return Owner::runtime;
    return std::min(owner_of_module(frame.module),
                    frame.file.empty() ? Owner::library : owner_of_file(frame.file));
}

std::size_t users_frame(std::span<const SourceFrame> frames) {
    const auto interest = [](const SourceFrame &frame) {
        const Owner owner = owner_of(frame);
        return std::pair(owner,
                         owner == Owner::library && owner_of_module(frame.module) == Owner::user);
    };
    return std::ranges::max_element(frames, {}, interest) - frames.begin();
}

std::string place(const SourceFrame &frame) {
    if (!frame.file.empty())
        return std::string(file_name(frame.file)) + ':' + std::to_string(frame.line);
    const std::string module(file_name(frame.module));
    const std::string offset = hexadecimal(frame.offset);
    if (!frame.function.empty()) {
        if (module.empty() && frame.offset == 0) return frame.function;
        return frame.function + '+' + offset + (module.empty() ? "" : " (" + module + ')');
    }
    if (!module.empty()) return module + '+' + offset;
    return frame.offset != 0 ? offset : "an unknown place";
}

std::string call_at(std::string_view call, const SourceFrame &frame) {
    std::string text(call);
    // A script does not choose the large-count form: its binding does.
    const std::size_t name_end = std::min(text.find('('), text.size());
    if (frame.module.empty() && !frame.file.empty() && call.substr(0, name_end).ends_with("_c"))
        text.erase(name_end - 2, 2);
    if (!frame.via.empty() && !is_same_name(call, frame.via)) text += " in " + frame.via;
    return text + " at " + place(frame);
}

bool is_language_binding(std::string_view module) {
    return starts_with_any(file_name(module),
                           {"libmpifort", "libmpichfort", "libmpicxx", "libmpichcxx", "libmpi_cxx",
                            "libmpi_mpifh", "libmpi_usempi"});
}

} // namespace exeunt::symbolize
