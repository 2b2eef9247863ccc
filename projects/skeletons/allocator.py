"""Virtual registers to real ones. README.md has the task."""

import re
import sys
from dataclasses import dataclass

REGISTERS = 12
BRANCHES = {"BEQ", "BNE", "BLT", "BLE", "BGT", "BGE"}


@dataclass
class Instruction:
    mnemonic: str
    operands: list[str]

    def __str__(self) -> str:
        return f"    {self.mnemonic} {', '.join(self.operands)}"


# A label, a directive or an empty line is kept as its text.
Line = Instruction | str


def read_line(text: str) -> Line:
    if not text.startswith("    "):
        return text
    mnemonic, *operands = re.findall(r'"(?:\\.|[^"\\])*"|[^\s,]+', text)
    return Instruction(mnemonic, operands)


def is_virtual(operand: str) -> bool:
    return re.fullmatch(r"V\d+", operand) is not None


def allocate(lines: list[Line]) -> list[Line]:
    # Start here. This gives each virtual register a real one of its own, and soon runs out.
    for line in lines:
        if isinstance(line, Instruction):
            line.operands = ["R" + it[1:] if is_virtual(it) else it for it in line.operands]
    return lines


if __name__ == "__main__":
    print(*allocate([read_line(text) for text in sys.stdin.read().splitlines()]), sep="\n")
