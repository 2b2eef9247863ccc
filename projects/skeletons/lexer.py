"""Source to tokens. README.md has the task."""

import json
import sys
from typing import TypedDict


class Token(TypedDict):
    kind: str
    text: str
    line: int
    column: int


def tokenise(source: str) -> list[Token]:
    tokens: list[Token] = []
    for number, line in enumerate(source.split("\n"), start=1):
        # Start here. This takes each whole line for a name.
        if line:
            tokens.append(Token(kind="name", text=line, line=number, column=1))
    return tokens


if __name__ == "__main__":
    json.dump({"format": "tgc-tokens", "version": 1, "tokens": tokenise(sys.stdin.read())}, sys.stdout, indent=1)
