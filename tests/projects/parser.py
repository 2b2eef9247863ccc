"""A solution to `parser`, from its handout alone."""

import json
import sys
from collections.abc import Callable
from typing import Any

Node = dict[str, Any]

LEVELS = ["or", "and", "not", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / // %"]
tokens = [{"kind": "end", "text": ""}, *reversed(json.load(sys.stdin)["tokens"])]


def node(kind: str, first: Node, **fields: Any) -> Node:
    return {"kind": kind, "line": first["line"], "column": first["column"], **fields}


def accept(*wanted: str) -> str | None:
    spelling = tokens[-1]["text"] or f"<{tokens[-1]['kind']}>"
    return spelling if spelling in wanted and tokens.pop() else None


def listed(item: Callable[[], Node], end: str) -> list[Node]:
    items = []
    while not accept(end):
        items.append(item())
        accept(",")
    return items


def block() -> list[Node]:
    assert accept(":") and accept("<newline>") and accept("<indent>")
    return listed(statement, "<dedent>")


def parameter() -> Node:
    return {"name": tokens.pop()["text"], "annotation": accept(":") and expression(), "default": None}


def statement() -> Node:
    first, decorators = tokens[-1], []
    while accept("@"):
        decorators.append(expression())
        accept("<newline>")
    if accept("def"):
        name, _ = tokens.pop()["text"], accept("(")
        header = {"parameters": listed(parameter, ")"), "returns": accept("->") and expression()}
        return node("Function", first, decorators=decorators, name=name, **header, body=block())
    if accept("if"):
        arms = [{"condition": expression(), "body": block()}]
        while accept("elif"):
            arms.append({"condition": expression(), "body": block()})
        return node("If", first, arms=arms) | {"else": block() if accept("else") else []}
    if accept("while"):
        return node("While", first, condition=expression(), body=block()) | {"else": []}
    if accept("for"):
        return node("For", first, target=atom(), iterable=accept("in") and expression(), body=block()) | {"else": []}
    simple = simple_statement(first)
    assert accept("<newline>")
    return simple


def simple_statement(first: Node) -> Node:
    if word := accept("break", "continue", "pass"):
        return node(word.title(), first)
    if accept("return"):
        return node("Return", first, value=None if tokens[-1]["kind"] == "newline" else expression())
    left = expression()
    if accept("="):
        return node("Assign", first, targets=[left], value=expression())
    if tokens[-1]["text"].endswith("="):
        return node("AugmentedAssign", first, target=left, operator=tokens.pop()["text"][:-1], value=expression())
    return node("Expr", first, value=left)


def expression() -> Node:
    first, then = tokens[-1], binary(0)
    if not accept("if"):
        return then
    return node("Conditional", first, then=then, condition=binary(0)) | {"else": accept("else") and expression()}


def binary(level: int) -> Node:
    first = tokens[-1]
    if level == len(LEVELS):
        return unary()
    if LEVELS[level] == "not":
        return node("Unary", first, operator="not", operand=binary(level)) if accept("not") else binary(level + 1)
    operators, operands = [], [binary(level + 1)]
    while operator := accept(*LEVELS[level].split()):
        operators.append(operator)
        operands.append(binary(level + 1))
    if not operators:
        return operands[0]
    if level < 2:
        return node("Logical", first, operator=operators[0], operands=operands)
    return node("Compare" if level == 3 else "Binary", first, operators=operators, operands=operands)


def unary() -> Node:
    first = tokens[-1]
    if operator := accept("-", "+", "~"):
        return node("Unary", first, operator=operator, operand=unary())
    base = postfix()
    return node("Binary", first, operators=["**"], operands=[base, unary()]) if accept("**") else base


def postfix() -> Node:
    first, value = tokens[-1], atom()
    while mark := accept("(", "[", "."):
        if mark == "(":
            value = node("Call", first, callee=value, arguments=listed(expression, ")"), keywords=[])
        elif mark == "[":
            value = node("Subscript", first, base=value, indices=listed(index, "]"))
        else:
            value = node("Attribute", first, base=value, name=tokens.pop()["text"])
    return value


def index() -> Node:
    first = tokens[-1]
    return node("Slice", first, lower=None, upper=None, step=None) if accept(":") else expression()


def atom() -> Node:
    if accept("("):
        return listed(expression, ")")[0]
    token = tokens.pop()
    if token["kind"] == "name":
        return node("Name", token, name=token["text"])
    kind = "Bool" if token["kind"] == "keyword" else token["kind"].title()
    return node(kind, token, value=json.loads(token["text"].lower()))


json.dump({"format": "tgc-ast", "version": 1, "body": listed(statement, "<end>")}, sys.stdout)
