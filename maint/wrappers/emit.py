"""Writes the C++ that joins each exported function to its action. It holds no logic."""
import re

from .engine import KINDS, Function, Parameter
from .table import Rule

HEAD = "// Generated from src/pmpi/calls.txt and the engine's mpi.h.\n"
HANDLES = {*KINDS, "MPI_Request", "MPI_Session"}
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
    requests = [one.name for one in outputs(function) if one.written_type == "MPI_Request"]
    objects = [one.name for one in outputs(function) if one.written_type in KINDS]
    words = {"form": f"Form::{rule.form}", "request": requests[-1] if requests else "nullptr",
             "made": made_by(function), "new": objects[-1] if objects else "nullptr",
             "instance": instance_of(function),
             **{str(index): one.name for index, one in enumerate(function.parameters, 1)}}
    return re.sub(r"\$(\w+)", lambda match: words[match[1]], text)


def operand_checks(function: Function, rule: Rule) -> list[str]:
    info = f"calls::{function.name}"
    lines = []
    for type, name in OPERANDS.items():
        for one in inputs(function, type)[:1]:
            lines += [f"Object *const {name} = find<Kind::{name}>({one.name});",
                      f"if (is_gone({name})) [[unlikely]]",
                      f"    return result_of({info}, refuse_stale(slot, *{name}) ?: forward());"]
    if "types" in rule.directives:
        listed = expand(rule.directives["types"], function, rule).split(";")
        checked = [item.strip().partition(" if ")[::2] for item in listed]
    else:
        checked = [(one.name, "") for one in inputs(function, "MPI_Datatype")]
    owner = next((name for type, name in OPERANDS.items() if inputs(function, type)), "nullptr")
    for name, condition in checked:
        found = f"find<Kind::datatype>({name})"
        lines += [f"Object *const type{name[1:]} = "
                  + (f"{condition} ? {found} : nullptr;" if condition else f"{found};"),
                  f"if (is_gone(type{name[1:]})) [[unlikely]]",
                  f"    if (const int error = refuse_stale(slot, *type{name[1:]}, {owner})) "
                  f"return result_of({info}, error);"]
    return lines


def check_outputs_are_handled(function: Function, rule: Rule) -> None:
    action = expand(rule.directives.get("does", rule.directives.get("owns", "")), function, rule)
    ignored = [one for one in outputs(function) if not re.search(rf"\b{one.name}\b", action)]
    if ignored and "keeps" not in rule.directives:
        raise ValueError(f"{function.symbol} returns an {ignored[0].written_type} "
                         "that its rule does not handle")


def forwarder(function: Function, action: str) -> str:
    # Any action may put a status of its own in place of MPI_STATUS_IGNORE.
    replaceable = "".join(f", &{one.name}" for one in function.parameters
                          if one.written_type == "MPI_Status" or f" &{one.name}," in action)
    return (f"[[maybe_unused]] const auto forward = [={replaceable}] "
            f"{{ return api.{function.name}({arguments_of(function)}); }};")


def arguments_of(function: Function) -> str:
    return ", ".join(one.name for one in function.parameters)


def full_body(function: Function, rule: Rule, caller: str) -> list[str]:
    info = f"calls::{function.name}"
    serial = (f'if (auto *own = programs_own<decltype(::{function.symbol})>("{function.symbol}", '
              f"{caller})) return own({arguments_of(function)});")
    if "owns" in rule.directives:
        action = expand(rule.directives["owns"], function, rule)
        return [serial, forwarder(function, action),
                f"return result_of({info}, {action.replace('(...', f'({info}, {caller}', 1)});"]
    when = "When::anytime" if "anytime" in rule.directives else "When::in_mpi"
    action = expand(rule.directives["does"], function, rule)
    return [serial, forwarder(function, action),
            f"const Entry entry({info}, {caller}, {when});",
            "if (entry.bypasses()) [[unlikely]] return forward();",
            "[[maybe_unused]] Slot &slot = entry.slot();",
            *operand_checks(function, rule),
            f"return result_of({info}, {action.replace('(...', '(slot, forward', 1)});"]


def fast_body(function: Function, action: str) -> list[str]:
    start = f"(Opening{{*slot, calls::{function.name}, EXEUNT_CALLER}}, forward, full_path"
    return [forwarder(function, action),
            f"const auto full_path = [=, caller = EXEUNT_CALLER] {{ return full_{function.name}"
            f"({arguments_of(function)}, caller); }};",
            "Slot *const slot = idle_slot();",
            "if (slot == nullptr) [[unlikely]] return full_path();",
            f"return result_of(calls::{function.name}, {action.replace('(...', start, 1)});"]


def definition(head: str, body: list[str]) -> str:
    return head + " {\n" + "".join(f"    {line}\n" for line in body) + "}\n"


def wrapper(function: Function, rule: Rule, has_profiling_name: bool) -> str:
    declared = ", ".join(one.declaration for one in function.parameters)
    symbol = function.symbol
    defined = "P" + symbol if has_profiling_name else symbol
    fast = rule.fast_action()
    hot = fast or ("hot" in rule.directives and rule.form != "persistent")
    head = f"EXEUNT_EXPORT {'EXEUNT_HOT ' if hot else ''}int {defined}({declared})"
    if fast:
        text = definition(f"[[gnu::noinline]] EXEUNT_HOT static int full_{function.name}"
                          f"({declared}, Caller caller)", full_body(function, rule, "caller"))
        text += definition(head, fast_body(function, expand(fast, function, rule)))
    else:
        text = definition(head, full_body(function, rule, "EXEUNT_CALLER"))
    if has_profiling_name:
        text += (f"EXEUNT_EXPORT int {symbol}({declared}) "
                 f'__attribute__((weak, alias("{defined}")));\n')
    return text


def wrappers_source(texts: list[str]) -> str:
    return (HEAD + '#include "pmpi/actions.hpp"\n\nusing namespace exeunt;\n'
            "using namespace exeunt::pmpi;\n\n" + "\n".join(texts))


def api_header(functions: list[Function], data: list[str],
               predefined: list[tuple[str, str]]) -> str:
    members = [f"    EntryPointOf<decltype(::{one.symbol}), drops_handled_errors, "
               f"{str(one.name.endswith('_call_errhandler')).lower()}>::Type {one.name};\n"
               for one in functions]
    members += [f"    void *{symbol};\n" for symbol in data]
    infos = [f'inline constexpr CallInfo {one.name}{{"{one.symbol}", '
             f'"{one.symbol.removesuffix("_c")}"}};\n' for one in functions]
    handles = "".join(f" \\\n    each({kind}, {name})" for kind, name in predefined)
    return (HEAD + "#pragma once\n\nnamespace exeunt::engine {\n\nstruct Api {\n" + "".join(members)
            + "};\n\nvoid resolve(Api &api, void *library);\n\n} // namespace exeunt::engine\n\n"
            + "namespace exeunt::calls {\n\n" + "".join(infos)
            + "\n} // namespace exeunt::calls\n"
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
