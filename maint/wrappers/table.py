"""Reads src/pmpi/calls.txt, whose head describes its format."""
from dataclasses import dataclass, field
from pathlib import Path

FORMS = {"blocking": "{}", "nonblocking": "I{}", "persistent": "{}_init"}
CLASSES_OF_EVERY_FORM = {"may_buffer", "may_return_early"}
DIRECTIVES = {"does", "passes", "owns", "forms", "anytime", "types", "keeps", "fast",
              "class", "twin", "root-only", "checks"}


@dataclass
class Rule:
    """What one function does. `name` lacks MPI_ and _c; that of an extension starts with X_."""

    name: str
    form: str = "blocking"
    directives: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)  # the standard's names for the first ones

    def classes(self) -> list[str]:
        return [name for name in self.directives.get("class", "").split()
                if self.form == "blocking" or name in CLASSES_OF_EVERY_FORM]


def name_in_form(name: str, form: str) -> str:
    """Bcast becomes Ibcast or Bcast_init."""
    return FORMS[form].format(name[0].lower() + name[1:] if form == "nonblocking" else name)


def read_paragraph(lines: list[str]) -> list[Rule]:
    head, _, arguments = " ".join(line for line in lines if line[0] != " ").partition("(")
    names = head.split()
    directives: dict[str, str] = {}
    last = ""
    for line in (line for line in lines if line[0] == " "):
        word, _, rest = line.strip().partition(" ")
        if line.startswith(" " * 8) and last:
            directives[last] += " " + line.strip()
        elif word in DIRECTIVES:
            directives[word] = rest.strip()
            last = word
        else:
            raise ValueError(f"unknown directive '{word}' for {names[0]}")
    if sum(action in directives for action in ("does", "passes", "owns")) != 1:
        raise ValueError(f"{names[0]} needs one of does, passes and owns")
    forms = list(FORMS) if "forms" in directives else ["blocking"]
    return [Rule(name_in_form(name, form), form, directives, arguments.rstrip(")").split())
            for name in names for form in forms]


def read_table(path: Path) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for paragraph in path.read_text().split("\n\n"):
        lines = [line for line in paragraph.splitlines() if line and not line.startswith("#")]
        for rule in read_paragraph(lines) if lines else []:
            if rules.setdefault(rule.name, rule) is not rule:
                raise ValueError(f"{rule.name} is listed twice")
    return rules


def rule_for(rules: dict[str, Rule], name: str) -> Rule | None:
    """Also finds a large-count form, a standard function's early MPIX_ form, and Prefix_*."""
    base = name.removesuffix("_c")
    for candidate in (name, base, base.removeprefix("X_")):
        if candidate in rules:
            return rules[candidate]
    return next((rule for pattern, rule in rules.items()
                 if (pattern.endswith("*") and base.startswith(pattern[:-1]))
                 or (pattern.startswith("*") and base.endswith(pattern[1:]))), None)
