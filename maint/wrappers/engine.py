"""Reads an engine's preprocessed mpi.h and the symbols that its library exports."""
import re
from dataclasses import dataclass

KINDS = {"MPI_Comm": "comm", "MPI_Win": "window", "MPI_Datatype": "datatype", "MPI_File": "file",
         "MPI_Op": "op", "MPI_Group": "group", "MPI_Info": "info", "MPI_Errhandler": "errhandler"}


@dataclass
class Parameter:
    type: str
    brackets: str
    name: str
    given_name: str = ""  # in the engine's header

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}{self.brackets}"

    @property
    def written_type(self) -> str | None:
        """The type that the callee can write through this parameter."""
        if self.type.startswith("const") or self.type.count("*") + bool(self.brackets) != 1:
            return None
        return self.type.rstrip("* ")


@dataclass
class Function:
    symbol: str
    result: str
    parameters: list[Parameter]

    @property
    def name(self) -> str:
        """Send for MPI_Send, and X_Comm_agree for MPIX_Comm_agree."""
        return self.symbol.removeprefix("MPI").removeprefix("_")


def read_parameter(text: str, position: int) -> Parameter:
    text, bracket, rest = text.partition("[")
    words = re.findall(r"\w+|\*|\.\.\.", text)
    is_named = words[-1] != "*" and len([word for word in words if word != "const"]) > 1
    return Parameter(" ".join(words[:-1] if is_named else words), (bracket + rest).strip(),
                     f"a{position}", words[-1] if is_named else "")


def read_functions(header: str, exported: set[str]) -> list[Function]:
    code = re.sub(r"^#.*", "", header, flags=re.M)
    functions: dict[str, Function] = {}
    for result, symbol, listed in re.findall(r"(\w+)\s+(MPIX?_\w+)\s*\(([^()]*)\)", code):
        if symbol in exported and re.search("[a-z]", symbol):
            texts = [] if listed.strip() in ("", "void") else listed.split(",")
            parameters = [read_parameter(text, index) for index, text in enumerate(texts, 1)]
            functions.setdefault(symbol, Function(symbol, result, parameters))
    return list(functions.values())


def read_predefined(header: str) -> list[tuple[str, str]]:
    """The kind and name of each predefined handle, but for communicators and null handles."""
    found = re.findall(r"^#define (MPIX?_\w+) .*?\(\s*(MPI_\w+)\s*[),]", header, flags=re.M)
    return [(KINDS[type], name) for name, type in dict(found).items()
            if type in KINDS and type != "MPI_Comm" and not name.endswith("_NULL")]


def read_data_symbols(header: str) -> list[str]:
    """Those that Open MPI's predefined handles stand for."""
    return sorted(set(re.findall(r"^#define MPI\w+ +OMPI_PREDEFINED_GLOBAL\(\s*\w+,\s*(\w+)\s*\)",
                                 header, flags=re.M)))


def read_exported(nm_output: str) -> set[str]:
    """Functions, from `nm -D --defined-only`."""
    rows = (line.split() for line in nm_output.splitlines())
    return {row[2].partition("@")[0] for row in rows if len(row) == 3 and row[1] in "TWi"}
