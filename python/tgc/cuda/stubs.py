"""The names that mean something only in a kernel, such as `cuda.grid`. The compiler's own table says which there are."""

from typing import Any, NoReturn

from tgc import _native


def _namespaces() -> dict[str, set[str]]:
    members: dict[str, set[str]] = {}
    for path in _native.builtin_spellings():
        while "." in path:
            path, _, member = path.rpartition(".")
            members.setdefault(path, set()).add(member)
    return members


_MEMBERS = _namespaces()


class Stub:
    def __init__(self, path: str) -> None:
        self.path = path
        self.__name__ = path.rpartition(".")[2]
        fill(vars(self), path)

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise NotImplementedError(f"`{self.path}` can be used only in a kernel, and this is host code")

    def __repr__(self) -> str:
        return f"<{self.path}, for kernels>"


def fill(names: dict[str, Any], namespace: str, otherwise: object = None) -> None:
    """Adds each member of a namespace that `names` lacks: that of `otherwise` if it has one, and else a stub."""
    for member in _MEMBERS.get(namespace, set()).difference(names):
        names[member] = getattr(otherwise, member, None) or Stub(f"{namespace}.{member}")
