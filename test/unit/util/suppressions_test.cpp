#include "util/suppressions.hpp"

#include "unit.hpp"

using namespace exeunt;
using namespace std::string_view_literals;

namespace {

bool matches(const char *pattern, std::string_view name) {
    return Suppression{"leak", pattern}.matches(name);
}

std::string listed(std::string_view text) {
    const Suppressions parsed = parse_suppressions(text, "my.supp");
    std::string all;
    for (const Suppression &rule : parsed.rules)
        all += std::to_string(rule.line) + " " + rule.kind + "=" + rule.pattern + ";";
    for (const std::string &complaint : parsed.complaints) all += complaint;
    return all;
}

} // namespace

UNIT_TEST(suppressions, patterns_match_as_those_of_the_sanitizers) {
    for (const char *pattern :
         {"Grid", "*", "^mesh", "init$", "^mesh*init$", "m*G*t", "^*$", "i*i"})
        ck_assert_msg(matches(pattern, "mesh::Grid::init"), "%s", pattern);
    for (const char *pattern : {"grid", "^Grid", "Grid$", "^mesh$", "init*mesh", "m?sh", "init*t$"})
        ck_assert_msg(!matches(pattern, "mesh::Grid::init"), "%s", pattern);
    ck_assert(matches("^a$", "a") && !matches("*", ""));
}

UNIT_TEST(suppressions, ordinary_variants_change_nothing) {
    for (const char *text : {"# why\nleak:a::b\nlate-free:lib*.so\n",
                             "\xef\xbb\xbf# why\r\nleak:a::b\r\nlate-free:lib*.so",
                             "\rleak:a::b\rlate-free:lib*.so\r\r",
                             " \t\n  LEAK : a::b \t# why\n\tLate_Free:\tlib*.so \n"})
        ck_assert_msg(listed(text) == "2 leak=a::b;3 late-free=lib*.so;", "%s", text);
    ck_assert(listed("Errhandler:{lambda#1}\ncomm:a b") ==
              "1 error handler={lambda#1};2 communicator=a b;");
}

UNIT_TEST(suppressions, a_bad_line_is_named_and_the_rest_holds) {
    const Suppressions parsed = parse_suppressions("solver\nleek:a\nleak:b\nleak: #c\n", "my.supp");
    ck_assert(parsed.rules.size() == 1 && parsed.rules[0].pattern == "b");
    ck_assert_uint_eq(parsed.complaints.size(), 3);
    ck_assert(parsed.complaints[1].find("line 2 of my.supp, \"leek:a\"") != std::string::npos);
    ck_assert(parsed.complaints[2].find("no pattern") != std::string::npos);

    std::string noise;
    for (int line = 0; line < 500; line++) noise += "noise\n";
    ck_assert_uint_eq(parse_suppressions(noise, "my.supp").complaints.size(), 11);
}

UNIT_TEST(suppressions, a_file_that_cannot_be_used_says_why) {
    ck_assert(listed("\xff\xfel\0e\0"sv).find("UTF-16") != std::string::npos);
    for (const auto &[path, why] : {std::pair{"/", "directory"},
                                    {"/dev/zero", "larger"},
                                    {"/dev/null/none", "cannot be read"}})
        ck_assert(read_suppressions(path).complaints.at(0).find(why) != std::string::npos);
}
