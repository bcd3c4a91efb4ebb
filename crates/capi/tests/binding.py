"""The C interface through ctypes, with each call's types read from the header."""

import ctypes
import re
from pathlib import Path
from typing import Any

SCALARS: dict[str, Any] = {
    "size_t": ctypes.c_size_t,
    "uint32_t": ctypes.c_uint32,
    "int32_t": ctypes.c_int32,
    "uint64_t": ctypes.c_uint64,
    "float": ctypes.c_float,
    "bool": ctypes.c_bool,
}


class Refusal(Exception):
    """A status other than OK. Its argument is the name, as in `invalid_config`."""


class Binding:
    def __init__(self, header: str, library: str) -> None:
        self.header = re.sub(r"/\*.*?\*/", "", Path(header).read_text("utf-8"), flags=re.DOTALL)
        self.library = ctypes.CDLL(library)
        statuses = re.findall(r"PICOSAMPLER_(\w+) = (\d+)", self.header)
        self.statuses = {int(number): name.lower() for name, number in statuses}
        calls = re.findall(
            r"picosampler_status picosampler_(\w+)\((.*?)\);", self.header, re.DOTALL
        )
        self.parameters = {name: fields(text, ",") for name, text in calls}
        for name, parameters in self.parameters.items():
            getattr(self.library, f"picosampler_{name}").argtypes = [t for _, t in parameters]

    def __call__(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, f"picosampler_{name}")(*arguments):
            raise Refusal(self.statuses[status])

    def struct(self, name: str) -> Any:
        body = re.findall(rf"struct picosampler_{name} \{{(.*?)\}}", self.header, re.DOTALL)[0]
        return type(name, (ctypes.Structure,), {"_fields_": fields(body, ";")})

    def set_up(self, name: str, *arguments: Any) -> Any:
        """An object with ample memory, which the call `name` has set up."""
        cells = (ctypes.c_uint64 * 8192)()
        self(name, cells, ctypes.sizeof(cells), *arguments)
        return cells


def fields(text: str, separator: str) -> list[tuple[str, Any]]:
    """The names and types of parameters or members."""
    declared = [part.replace("*", "* ").split() for part in text.split(separator) if part.strip()]
    return [(words[-1], SCALARS.get(" ".join(words[:-1]), ctypes.c_void_p)) for words in declared]


def array(element: Any, items: list[Any]) -> tuple[Any, int]:
    return (element * len(items))(*items), len(items)
