#include "unit.hpp"
#include "watch/schema/call_class.hpp"

using namespace exeunt;
using watch::has_class;

UNIT_TEST(call_class, comes_from_the_table) {
    ck_assert(has_class("MPI_Win_free", CallClass::frees));
    ck_assert(has_class("MPI_Win_free", CallClass::on_window));
    ck_assert(!has_class("MPI_Win_fence", CallClass::frees));
    ck_assert(!has_class("MPI_Type_free", CallClass::frees));
    ck_assert(!has_class("", CallClass::frees));
}

UNIT_TEST(call_class, is_of_the_blocking_form_alone) {
    ck_assert(has_class("MPI_Barrier", CallClass::only_synchronizes));
    ck_assert(!has_class("MPI_Ibarrier", CallClass::only_synchronizes));
}

UNIT_TEST(call_class, twins_count_as_one_collective) {
    ck_assert(calls::File_write_at_all.family == "MPI_File_write_all");
    ck_assert(calls::File_write_at_all.hash == calls::File_write_all.hash);
    ck_assert(calls::File_write_at_all.hash != calls::File_read_at_all.hash);
}
