// The words for each of the standard's error classes.
#pragma once

#include <string_view>

namespace exeunt::pmpi {

struct ErrorClass {
    int value;
    std::string_view name;
    std::string_view meaning; // the cause, if the arguments show none
    std::string_view advice;
};

// It raises no error of its own, whatever the code. The name is empty for a class of the program's.
ErrorClass class_of(int code);

} // namespace exeunt::pmpi
