#include "symbolize/function_name.hpp"
#include "unit.hpp"

#include <utility>

UNIT_TEST(function_name, is_what_the_author_wrote) {
    const std::pair<const char *, const char *> cases[] = {
        {"", ""},
        {"main", "main"},
        {"solve.constprop.0", "solve"},
        {"exit@@GLIBC_2.2.5", "exit"},
        {".omp_outlined.", ".omp_outlined."},
        {"__grid_MOD_exchange", "exchange"},
        {"_Z4stepid", "step"},
        {"_Z4stepid.cold", "step"},
        {"_ZN5ArrayIdED2Ev", "Array<double>::~Array"},
        {"_ZNK4Grid4sizeEv", "Grid::size"},
        {"_ZNKR4Grid4sizeEv", "Grid::size"},
        {"_ZN12_GLOBAL__N_14stepEv", "step"},
        {"_Z4nameB5cxx11v", "name"},
        {"_Z3sumIiEPKT_S2_", "sum<int>"},
        {"_ZN4GridclEi", "Grid::operator()"},
        {"_ZN4GridlsEi", "Grid::operator<<"},
        {"_ZN4GridltIiEEbT_", "Grid::operator<<int>"},
        {"_ZNK4GridcvbEv", "Grid::operator bool"},
        {"_Z13operator_normv", "operator_norm"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"},
        {"_ZNSt6vectorIS_IdSaIdEESaIS1_EE5clearEv", "std::vector<...>::clear"},
        {"_Znot_mangled", "_Znot_mangled"},
    };
    for (const auto &[symbol, expected] : cases) {
        const std::string name = exeunt::symbolize::function_name(symbol);
        ck_assert_str_eq(name.c_str(), expected);
    }
}
