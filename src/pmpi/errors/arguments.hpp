// The arguments of a call that has failed, by their names in the table of calls or in mpi.h.
#pragma once

#include "pmpi/handles.hpp"

#include <optional>

namespace exeunt::pmpi {

struct Argument {
    // maint/wrappers/emit.py writes these letters into CallInfo::parameters.
    enum class Type : char {
        integer = 'i',
        wide_integer = 'w',
        handle = 'h',
        pointer = 'p',
        text = 't',
        counts = 'n', // an int for each member
        statuses = 's',
    };

    std::string_view name;
    Type type = Type::pointer;
    Kind kind = Kind::comm; // of a handle
    std::int64_t number = 0;
    Handle handle = 0;
    const void *pointer = nullptr;
    bool is_ignored = false; // by the standard, on this rank

    [[nodiscard]] bool is_number() const {
        return type == Type::integer || type == Type::wide_integer;
    }
    [[nodiscard]] bool is_handle(Kind wanted) const {
        return type == Type::handle && kind == wanted;
    }

    // Null unless it is a handle that has a record.
    [[nodiscard]] Object *record() const {
        return type == Type::handle ? registry.find(kind, handle) : nullptr;
    }

    // "7", "MPI_ANY_SOURCE", "datatype 3"
    [[nodiscard]] std::string text() const;
};

class Arguments {
public:
    // None if the slot has not noted those of `call`.
    Arguments(const Slot &slot, const CallInfo *call);

    // Those that the standard does not ignore.
    [[nodiscard]] const std::vector<Argument> &significant() const { return significant_; }

    // The first significant one that has any of these names, or null.
    [[nodiscard]] const Argument *find(std::initializer_list<std::string_view> names) const;

    // The first communicator, window or file, if it is live.
    [[nodiscard]] const Object *object() const;

    // "count=4, datatype=MPI_INT"
    [[nodiscard]] std::string text() const;

private:
    std::vector<Argument> all_;
    std::vector<Argument> significant_;
};

} // namespace exeunt::pmpi
