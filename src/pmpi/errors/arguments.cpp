#include "pmpi/errors/arguments.hpp"

#include "pmpi/coll/collectives.hpp"
#include "pmpi/errors/error_text.hpp"

#include <algorithm>
#include <ranges>

namespace exeunt::pmpi {
namespace {

using Type = Argument::Type;

// A parameter reads "name:i". A handle has its Kind's digit next, and one that counts only at the
// root ends in "^".
Argument read_argument(const watch::CallArguments &words, std::size_t index,
                       std::string_view parameter) {
    const std::size_t colon = parameter.find(':');
    Argument argument{parameter.substr(0, colon), static_cast<Type>(parameter[colon + 1])};
    argument.is_ignored = parameter.ends_with('^');
    if (argument.type == Type::integer) {
        argument.number = words.get<int>(index);
    } else if (argument.type == Type::wide_integer) {
        argument.number = words.get<std::int64_t>(index);
    } else if (argument.type == Type::handle) {
        argument.kind = static_cast<Kind>(parameter[colon + 2] - '0');
        // Only a file's handle may differ in size from a communicator's.
        argument.handle = argument.kind == Kind::file ? to_handle(words.get<MPI_File>(index))
                                                      : to_handle(words.get<MPI_Comm>(index));
    } else {
        argument.pointer = words.get<const void *>(index);
    }
    return argument;
}

std::string number_text(std::string_view name, std::int64_t number) {
    if (name == "source" && number == MPI_ANY_SOURCE) return "MPI_ANY_SOURCE";
    if (name == "root" && number == MPI_ROOT) return "MPI_ROOT";
    if ((name == "source" || name == "dest" || name == "target_rank") && number == MPI_PROC_NULL)
        return "MPI_PROC_NULL";
    if (name.ends_with("tag") && number == MPI_ANY_TAG) return "MPI_ANY_TAG";
    return std::to_string(number);
}

} // namespace

std::string Argument::text() const {
    constexpr std::size_t longest_text = 256;
    if (is_number()) return number_text(name, number);
    if (type == Type::handle) {
        if (handle == info_of(kind).null) return std::string(info_of(kind).null_name);
        const Object *object = record();
        return object == nullptr ? error_text::hexadecimal(handle) : registry.facts(*object).label;
    }
    if (type == Type::statuses && pointer == MPI_STATUS_IGNORE) return "MPI_STATUS_IGNORE";
    if (pointer == nullptr) return "NULL";
    if (pointer == MPI_IN_PLACE && name.ends_with("buf")) return "MPI_IN_PLACE";
    if (type != Type::text) return error_text::hexadecimal(to_handle(pointer));
    const auto *letters = static_cast<const char *>(pointer);
    return '"' + std::string(letters, strnlen(letters, longest_text)) + '"';
}

Arguments::Arguments(const Slot &slot, const CallInfo *call) {
    if (!slot.arguments.are_of(call)) return;
    for (std::string_view rest = call->parameters; !rest.empty();) {
        const std::string_view parameter = rest.substr(0, rest.find(' '));
        all_.push_back(read_argument(slot.arguments, all_.size(), parameter));
        rest.remove_prefix(std::min(rest.size(), parameter.size() + 1));
    }

    const auto root = std::ranges::find(all_, "root", &Argument::name);
    const bool at_root = root != all_.end() && is_root(object(), static_cast<int>(root->number));
    // With MPI_IN_PLACE, the count and datatype of that buffer mean nothing.
    const auto is_in_place = [&](std::string_view name) {
        return std::ranges::any_of(all_, [&](const Argument &other) {
            return other.pointer == MPI_IN_PLACE && other.name.ends_with("buf") &&
                   other.name != name && name.starts_with(other.name.substr(0, 4));
        });
    };
    for (Argument &argument : all_) {
        argument.is_ignored = (argument.is_ignored && !at_root) || is_in_place(argument.name);
        if (!argument.is_ignored) significant_.push_back(argument);
    }
}

const Argument *Arguments::find(std::initializer_list<std::string_view> names) const {
    const auto found = std::ranges::find_first_of(significant_, names, {}, &Argument::name);
    return found == significant_.end() ? nullptr : &*found;
}

const Object *Arguments::object() const {
    for (const Argument &argument : all_) {
        if (!argument.is_handle(Kind::comm) && !argument.is_handle(Kind::window) &&
            !argument.is_handle(Kind::file))
            continue;
        const Object *found = argument.record();
        return is_gone(found) ? nullptr : found;
    }
    return nullptr;
}

std::string Arguments::text() const {
    std::string text;
    for (const Argument &argument : all_)
        text += (text.empty() ? "" : ", ") + std::string(argument.name) + "=" + argument.text();
    return text;
}

} // namespace exeunt::pmpi
