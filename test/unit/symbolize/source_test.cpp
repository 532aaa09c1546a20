#include "symbolize/describer.hpp"
#include "symbolize/source.hpp"
#include "unit.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>

using namespace exeunt::symbolize;

namespace {

std::vector<SourceFrame> unwind(const CallerRegisters &registers) {
    return users_frames(walk_stack(registers));
}

const bool plugin_chosen = (Describer::load_from(EXEUNT_DESCRIBE_PLUGIN), true);

struct Seen {
    int line = 0;
    const void *return_address = nullptr;
    CallerRegisters registers;
    std::vector<SourceFrame> frames;
};

thread_local Seen seen;

// Stands for an MPI call, while another thread looks at its stack.
[[gnu::noinline]] void callee(int line) {
    Seen &mine = seen;
    mine.line = line;
    mine.return_address = __builtin_return_address(0);
    mine.registers = {reinterpret_cast<std::uintptr_t>(mine.return_address),
                      reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()),
                      *static_cast<std::uintptr_t *>(__builtin_frame_address(0))};
    std::thread([&] { mine.frames = unwind(mine.registers); }).join();
}

// A private copy of the sample library, as changed by a shell command.
class Sample {
public:
    explicit Sample(const std::string &change = "true") {
        ck_assert_ptr_nonnull(mkdtemp(folder_.data()));
        std::filesystem::copy_file(EXEUNT_SOURCE_SAMPLE, path());
        run(change);
        load();
    }
    ~Sample() { std::filesystem::remove_all(folder_); }

    void run(const std::string &command) const {
        ck_assert_int_eq(std::system(("cd '" + folder_ + "' && " + command).c_str()), 0);
    }
    void load() {
        handle_ = dlopen(path().c_str(), RTLD_NOW);
        ck_assert_ptr_nonnull(handle_);
    }
    void unload() const { ck_assert_int_eq(dlclose(handle_), 0); }
    SourceFrame call(const char *entry) const {
        reinterpret_cast<void (*)(void (*)(int))>(dlsym(handle_, entry))(callee);
        return locate(seen.return_address);
    }

private:
    [[nodiscard]] std::string path() const { return folder_ + "/sample.so"; }

    std::string folder_ = std::filesystem::temp_directory_path() / "exeunt-source-XXXXXX";
    void *handle_ = nullptr;
};

void expect_users_line(const SourceFrame &frame) {
    const std::string found = place(frame);
    ck_assert_msg(found == "sample.cpp:" + std::to_string(seen.line), "%s", found.c_str());
}

void expect_offset_from(const SourceFrame &frame, std::string_view start) {
    const std::string found = place(frame);
    ck_assert_msg(found.starts_with(std::string(start) + "+0x"), "%s", found.c_str());
}

bool stack_reaches(std::string_view module) {
    return std::ranges::any_of(seen.frames,
                               [&](const auto &frame) { return frame.module.ends_with(module); });
}

long open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

constexpr const char *split_debug_info =
    "objcopy --only-keep-debug sample.so sample.debug && "
    "objcopy --strip-all --add-gnu-debuglink=sample.debug sample.so";

} // namespace

UNIT_TEST(source, gives_the_function_and_line) {
    const Sample sample;
    const SourceFrame frame = sample.call("plain");
    expect_users_line(frame);
    ck_assert(frame.function == "plain" && frame.module.ends_with("/sample.so"));
    expect_users_line(sample.call("in_lambda"));
    ck_assert(seen.frames.at(0).function.ends_with("operator()"));
}

UNIT_TEST(source, looks_through_the_cxx_binding) {
    expect_users_line(Sample().call("through_binding"));
    expect_users_line(seen.frames.at(0));
}

UNIT_TEST(source, unwinds_through_inlined_frames_and_stops_at_main) {
    expect_users_line(Sample().call("nested"));
    ck_assert_str_eq(seen.frames.at(0).function.c_str(), "solver::Array<double>::~Array");
    ck_assert_str_eq(seen.frames.at(1).function.c_str(), "solver::run_step");
    ck_assert_int_gt(seen.frames.at(1).line, seen.line);
    ck_assert_str_eq(seen.frames.at(2).function.c_str(), "nested");
    ck_assert_str_eq(seen.frames.back().function.c_str(), "main");
}

UNIT_TEST(source, unwinds_by_the_frame_pointer) {
    Sample().call("with_alloca");
    ck_assert_str_eq(seen.frames.back().function.c_str(), "main");
}

UNIT_TEST(source, leaves_out_the_start_of_a_thread) {
    std::thread([] {
        Sample().call("nested");
        ck_assert_uint_ge(seen.frames.size(), 4);
        ck_assert(!stack_reaches("libc.so.6"));
    }).join();
}

UNIT_TEST(source, needs_no_address_table) {
    expect_users_line(Sample("objcopy --remove-section=.debug_aranges sample.so").call("nested"));
}

UNIT_TEST(source, reads_a_separate_debug_file_and_keeps_no_descriptor) {
    const long before = open_descriptors();
    expect_users_line(Sample(split_debug_info).call("nested"));
    locality_of(gettid());
    ck_assert_int_eq(open_descriptors(), before);
}

UNIT_TEST(source, ignores_the_debug_file_of_another_build) {
    const Sample sample(std::string(split_debug_info) +
                        " && objcopy --remove-section=.note.gnu.build-id sample.debug");
    expect_offset_from(sample.call("plain"), "plain");
}

UNIT_TEST(source, gives_offsets_without_debug_info) {
    expect_offset_from(Sample("strip --strip-debug sample.so").call("nested"), "solver::run_step");
    const Sample stripped("strip sample.so");
    expect_offset_from(stripped.call("plain"), "plain");
    expect_offset_from(stripped.call("nested"), "sample.so");
    ck_assert_str_eq(seen.frames.back().function.c_str(), "main");
}

UNIT_TEST(source, does_not_read_the_file_that_replaced_a_library) {
    const Sample sample;
    sample.run("cp sample.so new.so && mv new.so sample.so");
    const long before = open_descriptors();
    expect_offset_from(sample.call("plain"), "plain");
    ck_assert_str_eq(seen.frames.back().function.c_str(), "main");
    ck_assert_int_eq(open_descriptors(), before);
}

UNIT_TEST(source, follows_loading_and_unloading) {
    Sample sample;
    expect_users_line(sample.call("plain"));
    sample.unload();
    ck_assert(place(locate(seen.return_address)).starts_with("0x"));
    sample.run("strip -o new.so sample.so && mv new.so sample.so");
    sample.load();
    expect_offset_from(sample.call("plain"), "plain");
}

UNIT_TEST(source, survives_registers_that_lead_nowhere) {
    const Sample sample;
    sample.call("with_alloca");
    for (const std::uintptr_t junk : {std::uintptr_t{0}, std::uintptr_t{8}, ~std::uintptr_t{0}}) {
        ck_assert_uint_eq(unwind({seen.registers.return_address, junk, junk}).size(), 1);
        ck_assert(unwind({junk, junk, junk}).empty());
    }
    ck_assert(place(locate(nullptr)) == "an unknown place");
}

UNIT_TEST(source, serves_threads_at_once) {
    const Sample sample;
    const SourceFrame expected = sample.call("nested");
    const void *address = seen.return_address;
    std::atomic<int> wrong = 0;
    const auto ask = [&] {
        for (int i = 0; i < 300; ++i) wrong += locate(address) == expected ? 0 : 1;
    };
    std::thread other(ask);
    ask();
    other.join();
    ck_assert_int_eq(wrong, 0);
}

UNIT_TEST(source, does_not_hang_a_child_forked_in_mid_lookup) {
    const Sample sample;
    sample.call("plain");
    const Describer in_use;
    const pid_t child = fork();
    if (child == 0) _exit(locate(seen.return_address).function == "plain" ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}

UNIT_TEST(source, works_without_the_plugin) {
    Describer::load_from("/nonexistent/describe.so");
    const Sample sample;
    expect_offset_from(sample.call("plain"), "plain");
    expect_offset_from(sample.call("nested"), "sample.so");
    ck_assert_uint_eq(seen.frames.size(), 1);
    const Locality locality = locality_of(gettid());
    ck_assert(!locality.host.empty() && locality.core == -1);
}

UNIT_TEST(source, finds_the_core_of_a_bound_thread) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    ck_assert_int_eq(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    const Locality locality = locality_of(gettid());
    ck_assert_int_eq(locality.allowed_cores, 1);
    ck_assert_int_ge(locality.core, 0);
    ck_assert_int_gt(locality.host_cores, locality.core);
}

UNIT_TEST(source, counts_the_cores_outside_the_cpuset) {
    const auto object = [](const std::string &type, int index, const std::string &cpus) {
        return "<object type=\"" + type + "\" os_index=\"" + std::to_string(index) +
               "\" cpuset=\"" + cpus + "\" complete_cpuset=\"" + cpus +
               R"(" nodeset="0x1" complete_nodeset="0x1")";
    };
    const std::string host = R"(<topology version="2.0">)" + object("Machine", 0, "0x7") +
                             R"( allowed_cpuset="0x2" allowed_nodeset="0x1">)" +
                             object("NUMANode", 0, "0x7") + "/>" + object("PU", 0, "0x1") + "/>" +
                             object("PU", 1, "0x2") + "/>" + object("PU", 2, "0x4") +
                             "/></object></topology>\n";
    const int file = memfd_create("host", 0);
    ck_assert_int_eq(write(file, host.data(), host.size()), std::ssize(host));
    setenv("HWLOC_XMLFILE", ("/proc/self/fd/" + std::to_string(file)).c_str(), 1);
    ck_assert_int_eq(locality_of(gettid()).host_cores, 3);
}

UNIT_TEST(source, knows_the_engines_bindings) {
    ck_assert(is_language_binding("/usr/lib/libmpichfort.so.12"));
    ck_assert(is_language_binding("libmpi_usempif08.so.40"));
    ck_assert(!is_language_binding("/opt/libmpifort/libsolver.so"));
}
