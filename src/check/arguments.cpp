#include "check/arguments.hpp"

#include "check/data/datatypes.hpp"
#include "check/requests.hpp"
#include "check/threads.hpp"

#include <set>

namespace exeunt::check {

namespace {

constinit Relaxed<int> highest_tag{INT32_MAX};

} // namespace

Finding invalid_argument(Site site, const std::string &what, std::string_view rule) {
    return {"invalid-argument", text(site) + " " + what, {}, rule, {located(site)}};
}

void learn_tag_limit() {
    int *value = nullptr;
    int found = 0;
    api.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &value, &found);
    if (found != 0) highest_tag = *value;
}

bool is_valid_tag(int tag) {
    return tag >= 0 && tag <= highest_tag;
}

Fault invalid_tag(Site site, int tag) {
    if (is_valid_tag(tag)) return std::nullopt;
    return invalid_argument(
        site,
        "has tag " + std::to_string(tag) + ", and MPI_TAG_UB is " +
            std::to_string(highest_tag.get()),
        "A tag must lie between 0 and MPI_TAG_UB, which may be as low as 32767 (MPI-4.1, 3.2.3).");
}

Fault invalid_operator(Site site, MPI_Op op, MPI_Datatype type, OperatorUse use) {
    const Object *record = live<Kind::op>(op);
    const TypedData data({nullptr, 1, type});
    if (record == nullptr || !data.is_valid()) return std::nullopt;
    const bool reduces = use == OperatorUse::reduction;
    if (record->op_code == objects::user_op_code) {
        if (reduces) return std::nullopt;
        return invalid_argument(
            site, "is given an operator of the program's own",
            "One-sided calls take only predefined operators (MPI-4.1, 12.3.4).");
    }
    const std::string_view name = objects::predefined_op_names.at(record->op_code).get();
    if ((op == MPI_REPLACE && reduces) || (op == MPI_NO_OP && use != OperatorUse::fetch))
        return invalid_argument(site, "is given " + std::string(name),
                                "MPI_REPLACE is only for one-sided calls, and MPI_NO_OP only for "
                                "those that fetch (MPI-4.1, 12.3.4).");
    const Outline &outline = data.type().signature->outline();
    if (outline.is_opaque || outline.counts[0] == 0) return std::nullopt;
    if (reduces && !data.type().is_renamed_basic)
        return invalid_argument(site, "applies " + std::string(name) + " to a derived datatype",
                                "A predefined operator reduces only the predefined datatypes that "
                                "are listed for it (MPI-4.1, 6.9.2).");
    // A structure of two types may stand for a pair.
    if (outline.counts[1] != 0 || (outline.is_derived && (op == MPI_MINLOC || op == MPI_MAXLOC)))
        return std::nullopt;
    const BasicType &basic = basic_type(outline.types[0]);
    if (is_defined_for(name, basic.group)) return std::nullopt;
    return invalid_argument(site,
                            "applies " + std::string(name) + " to " + std::string(basic.name) +
                                ", for which it is not defined",
                            basic.group == TypeGroup::text
                                ? "Characters cannot be reduced. For small integers use "
                                  "MPI_SIGNED_CHAR or MPI_UNSIGNED_CHAR (MPI-4.1, 6.9.3)."
                                : "A predefined operator applies only to the datatypes that are "
                                  "listed for it (MPI-4.1, 6.9.2 and 6.9.4).");
}

int reduce_locally(const Call &call, const Data &in, const void *in_out, MPI_Op op) {
    const auto operation = std::make_shared<Operation>(call.site());
    if (in.buffer != MPI_IN_PLACE) operation->buffers.reads = TypedData(in).region();
    operation->buffers.writes = TypedData({in_out, in.count, in.type}).region();
    return perform(Form::blocking, operation, nullptr,
                   invalid_operator(call.site(), op, in.type, OperatorUse::reduction), call.action,
                   nullptr);
}

int split_comm(const Call &call, MPI_Comm comm, int color) {
    const SoleCollective sole(call.slot, live<Kind::comm>(comm));
    if (color >= 0 || color == MPI_UNDEFINED) return call.action();
    return unless_refused(
        live<Kind::comm>(comm),
        invalid_argument(call.site(), "has color " + std::to_string(color),
                         "A color must be MPI_UNDEFINED or not negative (MPI-4.1, 7.4.2)."),
        call.action);
}

int make_comm_with_tag(const Call &call, MPI_Comm comm, int tag) {
    return unless_refused(live<Kind::comm>(comm), invalid_tag(call.site(), tag), call.action);
}

int choose_from_group(const Call &call, int count, const int *ranks) {
    std::set<int> seen;
    for (int index = 0; ranks != nullptr && index < count; index++)
        if (!seen.insert(ranks[index]).second)
            return unless_refused(
                nullptr,
                invalid_argument(
                    call.site(), "lists rank " + std::to_string(ranks[index]) + " twice",
                    "The ranks that make or leave a group must be distinct (MPI-4.1, 7.3.2)."),
                call.action);
    return call.action();
}

} // namespace exeunt::check
