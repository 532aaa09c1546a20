"""Writes the C++ that joins each exported function to its action. It holds no logic."""
import re
from itertools import zip_longest

from .engine import KINDS, Function, Parameter
from .table import Rule

HEAD = "// Generated from src/pmpi/calls.txt and the engine's mpi.h.\n"
HANDLES = {*KINDS, "MPI_Request", "MPI_Session"}
WIDE_INTEGERS = {"MPI_Aint", "MPI_Count", "MPI_Offset"}
OPERANDS = {"MPI_Comm": "comm", "MPI_Win": "window", "MPI_File": "file"}


def inputs(function: Function, type: str) -> list[Parameter]:
    return [one for one in function.parameters if one.type == type and not one.brackets]


def outputs(function: Function) -> list[Parameter]:
    return [one for one in function.parameters if one.written_type in HANDLES]


def made_by(function: Function) -> str:
    """One Made for each handle that the function returns."""
    return ", ".join(f"made<Kind::{KINDS[one.written_type]}>({one.name})"
                     for one in outputs(function) if one.written_type in KINDS)


def instance_of(function: Function) -> str:
    """The model of the first handle among the arguments that has one."""
    models = [f"instance_of_session(to_handle({one.name}))" if one.type == "MPI_Session"
              else f"instance_of(Kind::{KINDS[one.type]}, to_handle({one.name}))"
              for one in function.parameters
              if one.type in (*OPERANDS, "MPI_Group", "MPI_Session")]
    return f"({' ?: '.join(models)})" if models else "objects::no_instance"


def expand(text: str, function: Function, rule: Rule) -> str:
    if len(rule.arguments) > len(function.parameters):
        raise ValueError(f"{function.symbol} has fewer arguments than its rule names")
    requests = [one.name for one in outputs(function) if one.written_type == "MPI_Request"]
    objects = [one.name for one in outputs(function) if one.written_type in KINDS]
    kinds = (f"Kind::{KINDS[type]}" for one in function.parameters
             if (type := one.type.rstrip(" *")) in KINDS)
    words = {"form": f"Form::{rule.form}", "request": requests[-1] if requests else "nullptr",
             "made": made_by(function), "new": objects[-1] if objects else "nullptr",
             "instance": instance_of(function), "kind": next(kinds, ""),
             **{str(place): one.name for place, one in enumerate(function.parameters, 1)},
             **{name: one.name for name, one in zip(rule.arguments, function.parameters)}}
    if unknown := set(re.findall(r"[$@](\w+)", text)) - words.keys():
        raise ValueError(f"the rule of {function.symbol} names no argument '{min(unknown)}'")
    return re.sub(r"([$@])(\w+)", lambda match: "type_" * (match[1] == "@") + words[match[2]], text)


def datatypes(function: Function, rule: Rule, find: str) -> dict[str, str]:
    """The variable for the record of each datatype that is checked, and its definition."""
    listed = rule.directives.get("types", ";".join(
        one.name for one in inputs(function, "MPI_Datatype")))
    records = {}
    for item in filter(None, expand(listed, function, rule).split(";")):
        handle, _, condition = item.strip().partition(" if ")
        name = "type_" + handle.lstrip("*")
        records[name] = (f"Object *const {name} = {condition or 'true'} ? "
                         f"{find}<Kind::datatype>({handle}) : nullptr;")
    return records


def operand_checks(function: Function, rule: Rule, result: str) -> list[str]:
    lines = []
    for type, name in OPERANDS.items():
        for one in inputs(function, type)[:1]:
            lines += [f"Object *const {name} = find<Kind::{name}>({one.name});",
                      f"if (is_gone({name})) [[unlikely]]",
                      f"    return {result.format(f'refuse_stale(slot, *{name}) ?: forward()')};"]
    owner = next((name for type, name in OPERANDS.items() if inputs(function, type)), "nullptr")
    for name, lookup in datatypes(function, rule, "find").items():
        lines += [lookup, f"if (is_gone({name})) [[unlikely]]",
                  f"    if (const int error = refuse_stale(slot, *{name}, {owner})) "
                  f"return {result.format('error')};"]
    return lines


def check_outputs_are_handled(function: Function, rule: Rule) -> None:
    action = expand(rule.directives.get("does", rule.directives.get("owns", "")), function, rule)
    ignored = [one for one in outputs(function) if not re.search(rf"\b{one.name}\b", action)]
    if ignored and "keeps" not in rule.directives:
        raise ValueError(f"{function.symbol} returns an {ignored[0].written_type} "
                         "that its rule does not handle")


def replaceable(function: Function, action: str) -> list[Parameter]:
    """Any action may put a status of its own in place of MPI_STATUS_IGNORE."""
    return [one for one in function.parameters
            if one.written_type == "MPI_Status" or re.search(rf" &{one.name}\b", action)]


def forwarder(function: Function, action: str) -> str:
    captures = "".join(f", &{one.name}" for one in replaceable(function, action))
    return (f"[[maybe_unused]] const auto forward = [={captures}] "
            f"{{ return api.{function.name}({arguments_of(function)}); }};")


def noted_forwarder(function: Function, action: str) -> str:
    """Reads the arguments back from the slot, which frees their registers for the action."""
    own = replaceable(function, action)
    values = ", ".join(one.name if one in own
                       else f"slot->arguments.get<decltype({one.name})>({place})"
                       for place, one in enumerate(function.parameters))
    return (f"const auto forward = [slot{''.join(f', &{one.name}' for one in own)}] "
            f"{{ return api.{function.name}({values}); }};")


def arguments_of(function: Function) -> str:
    return ", ".join(one.name for one in function.parameters)


def note_arguments(function: Function, slot: str) -> str:
    values = "".join(f", {one.name}" for one in function.parameters)
    return f"{slot}arguments.note(calls::{function.name}{values});"


def full_body(function: Function, rule: Rule, caller: str) -> list[str]:
    info = f"calls::{function.name}"
    serial = (f'if (auto *own = programs_own<decltype(::{function.symbol})>("{function.symbol}", '
              f"{caller})) return own({arguments_of(function)});")
    if not inputs(function, "MPI_File"):
        serial += "".join(f"\n    note_handler({one.name});"
                          for one in inputs(function, "MPI_Errhandler"))
    if "owns" in rule.directives:
        action = expand(rule.directives["owns"], function, rule)
        opening = f"({info}, {caller}"
        check = expand(rule.directives.get("checks", ""), function, rule).replace("(...", opening)
        return [serial, forwarder(function, action),
                *[f"if (state.is_checked()) [[unlikely]] check::{check};"] * bool(check),
                f"return result_of({info}, {action.replace('(...', opening, 1)});"]
    when = "When::anytime" if "anytime" in rule.directives else "When::in_mpi"
    action = expand(rule.directives["does"], function, rule)
    hook = (f"if (entry.is_diverted()) [[unlikely]] return entry.bypasses() ? forward() : "
            f"checked::{function.name}(entry.slot(), {arguments_of(function)});"
            if "checks" in rule.directives
            else "if (entry.bypasses()) [[unlikely]] return forward();")
    return [serial, forwarder(function, action),
            f"const Entry entry({info}, {caller}, {when});", hook,
            "Slot &slot = entry.slot();", note_arguments(function, "slot."),
            *action_body(function, rule, f"result_of({info}, {{}})")]


def action_body(function: Function, rule: Rule, result: str) -> list[str]:
    """`result` turns an error code, which stands at its {}, into what is returned."""
    action = expand(rule.directives["does"], function, rule).replace("(...", "(slot, forward", 1)
    return [*operand_checks(function, rule, result), f"return {result.format(action)};"]


def to_full_path(function: Function) -> str:
    return f"[[unlikely]] return full_{function.name}({arguments_of(function)}, EXEUNT_CALLER);"


def owned_body(function: Function, rule: Rule) -> list[str]:
    attempt = expand(rule.directives["fast"], function, rule)
    attempt = attempt.replace("(...", f"(calls::{function.name}, EXEUNT_CALLER")
    return [f"if (!({attempt})) {to_full_path(function)}", "return MPI_SUCCESS;"]


def fast_body(function: Function, rule: Rule) -> list[str]:
    action = expand(rule.directives["does"], function, rule)
    records = {name: f"Object *const {name} = find_live<Kind::{name}>({one.name});"
               for type, name in OPERANDS.items() for one in inputs(function, type)[:1]}
    full_path = to_full_path(function)
    lines = ["Slot *const slot = idle_slot();",
             f"if (slot == nullptr || symbolize::has_readers) {full_path}"]
    for name, lookup in (records | datatypes(function, rule, "find_live")).items():
        lines += [lookup, f"if ({name} == nullptr) {full_path}"]
    # No fast call that makes an object or a request waits.
    may_block = str(not outputs(function) or "completes" in rule.classes()).lower()
    opening = f"{{*slot, calls::{function.name}, EXEUNT_CALLER}}"
    return [*lines, f"const DirectEntry entry({opening}, {may_block});",
            note_arguments(function, "slot->"), noted_forwarder(function, action),
            f"return result_of(calls::{function.name}, "
            f"{action.replace('(...', '(*slot, forward', 1)});"]


def definition(head: str, body: list[str]) -> str:
    return head + " {\n" + "".join(f"    {line}\n" for line in body) + "}\n"


def wrapper(function: Function, rule: Rule, has_profiling_name: bool) -> str:
    declared = ", ".join(one.declaration for one in function.parameters)
    symbol = function.symbol
    defined = "P" + symbol if has_profiling_name else symbol
    hot = "fast" in rule.directives and rule.form != "persistent"
    head = f"EXEUNT_EXPORT {'EXEUNT_HOT ' if hot else ''}int {defined}({declared})"
    if hot:
        text = definition(f"[[gnu::noinline]] EXEUNT_HOT static int full_{function.name}"
                          f"({declared}, Caller caller)", full_body(function, rule, "caller"))
        text += definition(head, (owned_body if "owns" in rule.directives else fast_body)(
            function, rule))
    else:
        text = definition(head, full_body(function, rule, "EXEUNT_CALLER"))
    if has_profiling_name:
        text += (f"EXEUNT_EXPORT int {symbol}({declared}) "
                 f'__attribute__((weak, alias("{defined}")));\n')
    return text


def checked_functions(rules: list[tuple[Function, Rule]]) -> list[tuple[Function, Rule, str]]:
    """Those that have both an action and a check, each with the parameters of the two."""
    return [(function, rule, ", ".join(["Slot &slot", *(one.declaration
                                                        for one in function.parameters)]))
            for function, rule in rules if {"does", "checks"} <= rule.directives.keys()]


def unchecked_header(rules: list[tuple[Function, Rule]]) -> str:
    """Declares each action by itself, for the checks to call, and each with its check."""
    declared = "".join(f"int {function.name}({parameters});\n"
                       for function, _, parameters in checked_functions(rules))
    return (HEAD + '#pragma once\n\n#include "pmpi/entry.hpp"\n\n' + "".join(
        f"namespace exeunt::{space} {{\nusing watch::Slot;\n{declared}}}\n"
        for space in ("unchecked", "checked")))


def checked_source(rules: list[tuple[Function, Rule]]) -> str:
    texts = []
    for function, rule, parameters in checked_functions(rules):
        name = function.name
        # One type for all forwarders lets the functions of a rule share its action's code.
        forward = forwarder(function, expand(rule.directives["does"], function, rule))
        texts.append(definition(
            f"[[gnu::cold]] int unchecked::{name}([[maybe_unused]] {parameters})",
            [forward.replace(" forward ", " to_engine ", 1), "const Forward forward(to_engine);",
             *action_body(function, rule, "{}")]))
        check = expand(rule.directives["checks"], function, rule)
        texts.append(definition(f"[[gnu::cold]] int checked::{name}({parameters})", [
            "using namespace check;", note_arguments(function, "slot."),
            f"const auto action = [&] {{ return unchecked::{name}(slot, "
            f"{arguments_of(function)}); }};",
            f"return result_of(calls::{name}, "
            f"check::{check.replace('(...', '({slot, action}', 1)});"]))
    return wrappers_source(texts)


def wrappers_source(texts: list[str]) -> str:
    return (HEAD + '#include "check/actions.hpp"\n#include "generated/unchecked.hpp"\n'
            '#include "pmpi/actions.hpp"\n\nusing namespace exeunt;\n'
            "using namespace exeunt::pmpi;\n\n" + "\n".join(texts))


def type_code(parameter: Parameter, name: str, is_listed: bool) -> str:
    """A value of Argument::Type in src/pmpi/errors/arguments.hpp."""
    type = parameter.type + "*" * bool(parameter.brackets)
    if type in KINDS:
        return f"h{list(KINDS).index(type)}"
    if name == "filename":
        return "t"
    # The table lists an array of counts only if it has one for each member.
    if is_listed and name.endswith("counts") and type.startswith("const int"):
        return "n"
    if parameter.written_type == "MPI_Status":
        return "s"
    return "p" if "*" in type else "w" if type in WIDE_INTEGERS else "i"


def parameters_of(function: Function, rule: Rule) -> str:
    described = []
    for one, listed in zip_longest(function.parameters, rule.arguments, fillvalue="_"):
        assert isinstance(one, Parameter) and isinstance(listed, str)
        # One paragraph's functions may have different names for their object.
        name = (one.given_name or one.name) if listed in ("_", "object") else listed
        mark = "^" * (name in rule.directives.get("root-only", "").split())
        described.append(f"{name}:{type_code(one, name, listed != '_')}{mark}")
    return " ".join(described)


def calls_header(rules: list[tuple[Function, Rule]]) -> str:
    lines = []
    for function, rule in rules:
        twin = rule.directives.get("twin")
        family = "MPI_" + twin if twin else function.symbol.removesuffix("_c")
        classes = ", ".join(f"CallClass::{name}" for name in rule.classes())
        parameters = parameters_of(function, rule) if "does" in rule.directives else ""
        lines.append(f'inline constexpr CallInfo {function.name}{{"{function.symbol}", "{family}", '
                     f'{{{classes}}}, "{parameters}"}};\n')
    classified = ", ".join(f"&{function.name}" for function, rule in rules if rule.classes())
    return (HEAD + '#pragma once\n\n#include "util/site.hpp"\n\nnamespace exeunt::calls {\n\n'
            + "".join(lines) + f"inline constexpr const CallInfo *classified[] = {{{classified}}};"
            + "\n\n} // namespace exeunt::calls\n")


def api_header(functions: list[Function], data: list[str],
               predefined: list[tuple[str, str]]) -> str:
    members = [f"    EntryPointOf<decltype(::{one.symbol}), drops_handled_errors, "
               f"calls::{one.name}.is(CallClass::raises)>::Type {one.name};\n" for one in functions]
    members += [f"    void *{symbol};\n" for symbol in data]
    handles = "".join(f" \\\n    each({kind}, {name})" for kind, name in predefined)
    return (HEAD + '#pragma once\n\n#include "generated/calls.hpp"\n\n'
            "namespace exeunt::engine {\n\nstruct Api {\n" + "".join(members)
            + "};\n\nvoid resolve(Api &api, void *library);\n\n} // namespace exeunt::engine\n\n"
            + f"#define EXEUNT_PREDEFINED_HANDLES(each){handles}\n")


def api_source(functions: list[Function], data: list[str], exported: set[str]) -> str:
    def entry(function: Function) -> str:
        profiling = "P" + function.symbol
        return profiling if profiling in exported else function.symbol

    lines = [f"api.{one.name} = decltype(api.{one.name})("
             f'reinterpret_cast<decltype(&::{one.symbol})>(dlsym(library, "{entry(one)}")));'
             for one in functions]
    # Under a copy relocation the program holds the object, and the engine's own is unused.
    lines += [f'api.{symbol} = dlsym(RTLD_DEFAULT, "{symbol}");' for symbol in data]
    return (HEAD + '#include "engine/engine.hpp"\n\n#include <dlfcn.h>\n\n'
            "void exeunt::engine::resolve(Api &api, void *library) {\n"
            + "".join(f"    {line}\n" for line in lines) + "}\n")
