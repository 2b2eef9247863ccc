"""Tokens to a syntax tree. README.md has the task."""

import json
import sys
from typing import Any, TypedDict

Node = dict[str, Any]


class Token(TypedDict):
    kind: str
    text: str
    line: int
    column: int


def node(kind: str, first: Token, **fields: Any) -> Node:
    return {"kind": kind, "line": first["line"], "column": first["column"], **fields}


class Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = [*tokens, Token(kind="end", text="", line=0, column=0)]
        self.position = 0

    def peek(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def module(self) -> list[Node]:
        body = []
        while self.peek()["kind"] != "end":
            body.append(self.statement())
        return body

    def statement(self) -> Node:
        # Start here. This takes each token for a `pass`.
        return node("Pass", self.take())


if __name__ == "__main__":
    parser = Parser(json.load(sys.stdin)["tokens"])
    json.dump({"format": "tgc-ast", "version": 1, "body": parser.module()}, sys.stdout, indent=1)
