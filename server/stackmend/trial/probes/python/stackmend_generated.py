"""Keeps the text of code that the program compiles while it runs, as template engines do."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

MAX_PROGRAMS = 200
MAX_CHARACTERS = 2**20
CHARACTERS_AROUND = 300


class GeneratedCode:
    def __init__(self) -> None:
        self.pending: tuple[str, str] | None = None
        self.programs: list[tuple[CodeType, str]] = []

    def on_compile(self, source: object, filename: object) -> None:
        self.pending = None
        if type(filename) is str and not filename.endswith(".py"):
            if type(source) is bytes:
                source = source.decode("utf-8", "replace")
            if type(source) is str and len(source) <= MAX_CHARACTERS:
                self.pending = filename, source

    def on_exec(self, code: CodeType) -> None:
        """Many programs share a name such as `<string>`, so each is known by its code object."""
        if self.pending and self.pending[0] == code.co_filename:
            self.programs.append((code, self.pending[1]))
            self.pending = None
            del self.programs[:-MAX_PROGRAMS]

    def around(self, code: CodeType, line: int) -> list[str] | None:
        """The text before a line of `code`, the line, and the text after it."""
        for program, source in reversed(self.programs):
            if program.co_filename == code.co_filename and _holds(program, code):
                return _around(source, line)
        return None

    def around_fault(self, error: BaseException | None) -> list[str] | None:
        """The same for code that did not compile."""
        # Not `in`, which would call a metaclass's `__eq__`.
        if self.pending and (type(error) is SyntaxError or type(error) is IndentationError):
            filename, line = (
                vars(SyntaxError)[key].__get__(error) for key in ("filename", "lineno")
            )
            if filename == self.pending[0] and line:
                return _around(self.pending[1], line)
        return None


def _around(source: str, line: int) -> list[str]:
    lines = source.split("\n")
    before, after = "\n".join(lines[: line - 1]), "\n".join(lines[line:])
    failing = "".join(lines[line - 1 : line]).strip()[: 2 * CHARACTERS_AROUND]
    return [f"{before[-CHARACTERS_AROUND:]}\n", failing, f"\n{after[:CHARACTERS_AROUND]}"]


def _holds(outer: CodeType, code: CodeType) -> bool:
    inner = (constant for constant in outer.co_consts if type(constant) is type(code))
    return outer is code or any(_holds(constant, code) for constant in inner)
