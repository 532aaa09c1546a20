#include "symbolize/frame.hpp"
#include "symbolize/place.hpp"
#include "symbolize/python/line_table.hpp"
#include "symbolize/source_text.hpp"
#include "unit.hpp"
#include "util/hash.hpp"

#include <memory>
#include <vector>

using namespace exeunt::symbolize;
using namespace std::string_view_literals;

UNIT_TEST(place, a_full_table_refuses_new_places_and_keeps_its_own) {
    const auto table = std::make_unique<PlaceTable>();
    const auto intern = [&](std::uint64_t number) {
        return table->intern(exeunt::mix(1, number), &table,
                             [&](auto &entry) { entry.hint = number; });
    };
    const PlaceTable::Entry *first = intern(0);
    int refused = 0;
    for (std::uint64_t number = 1; number < 40000; number++) {
        const PlaceTable::Entry *entry = intern(number);
        refused += entry == nullptr ? 1 : 0;
        if (entry != nullptr && entry->hint != number) ck_abort_msg("another place's entry");
    }
    ck_assert_int_ge(refused, 40000 - 32768);
    ck_assert(intern(0) == first && table->entry_at(first) == first);
    ck_assert(table->entry_at(&refused) == nullptr && table->entry_at(nullptr) == nullptr);
}

UNIT_TEST(place, the_users_frame_is_the_innermost_of_the_most_interesting) {
    const SourceFrame binding = {"send", "/env/lib/python3.12/site-packages/mpi4py/util/pkl5.py", 1,
                                 ""};
    const SourceFrame package = {"solve", "/env/lib/python3.12/site-packages/flow/step.py", 2, ""};
    const SourceFrame launcher = {"<module>", "/env/bin/flow", 3, ""};
    const SourceFrame script = {"<module>", "/home/ada/run.py", 4, ""};
    const SourceFrame hdf5 = {"H5Fclose", "src/H5F.c", 5, "/opt/lib/libhdf5.so.103"};
    const SourceFrame stripped = {"main", "", 0, "/home/ada/solver"};
    ck_assert_uint_eq(users_frame(std::vector{binding, package, script, script}), 2);
    ck_assert_uint_eq(users_frame(std::vector{binding, package, launcher}), 1);
    ck_assert_uint_eq(users_frame(std::vector{hdf5, stripped}), 1);
    ck_assert_uint_eq(users_frame(std::vector{binding, binding}), 0);
}

UNIT_TEST(place, what_a_line_calls_is_named_only_if_that_says_more) {
    SourceFrame frame = {"f", "/home/ada/run.py", 4, "", 0, "comm.Dup"};
    ck_assert(call_at("MPI_Comm_dup(MPI_COMM_WORLD)", frame) ==
              "MPI_Comm_dup(MPI_COMM_WORLD) at run.py:4");
    frame.via = "comm.allreduce";
    ck_assert(call_at("MPI_Comm_dup", frame) == "MPI_Comm_dup in comm.allreduce at run.py:4");
    frame.via = "comm.irecv";
    ck_assert(call_at("MPI_Irecv_c(tag 1)", frame) == "MPI_Irecv(tag 1) at run.py:4");
    frame.module = "solver";
    ck_assert(call_at("MPI_Irecv_c", frame) == "MPI_Irecv_c at run.py:4");
}

UNIT_TEST(place, a_callee_is_a_name_and_never_an_argument) {
    ck_assert(callee_in("self.comm.bcast(f(x), root=0)") == "self.comm.bcast");
    ck_assert(callee_in("comm.Split(0).barrier ()") == "barrier");
    ck_assert(callee_in("comm.send('secret (',  # it's )\r\n  1)") == "comm.send");
    for (const auto text : {"", ")", "a + b", "f(", "table['key'](1)"})
        ck_assert(callee_in(text).empty());
    ck_assert(source_between("/dev/zero", {1, 0}, {1, 4}).empty());
}

UNIT_TEST(place, a_fortran_procedure_has_the_case_of_its_declaration) {
    constexpr auto source =
        "! subroutine SWAP\r\ncall sWap\r\nSUBROUTINE Swap_All\r\npure subroutine  Swap(x)"sv;
    ck_assert(procedure_as_written(source, "swap") == "Swap");
    ck_assert(procedure_as_written(source, "other") == "other");
}

UNIT_TEST(place, each_form_of_a_line_table_is_read) {
    // A short form, one on the next line, none, one without columns, and a long one.
    constexpr auto table = "\x88\x25"
                           "\xd9\x04\x14"
                           "\xf8"
                           "\xe8\x03"
                           "\xf0\x48\x03\x02\x05\x09"sv;
    const auto at = [&](int offset) { return python::find_in_line_table(table, 10, offset); };
    ck_assert(at(0) == python::SourceSpan({10, 10, 10, 15}));
    ck_assert(at(2) == python::SourceSpan({11, 11, 4, 20}) && at(4) == at(2));
    ck_assert(!at(6));
    ck_assert(at(8) == python::SourceSpan({10, 10, -1, -1}));
    ck_assert(at(10) == python::SourceSpan({110, 112, 4, 8}));
    ck_assert(!at(-2) && !at(12));
}
