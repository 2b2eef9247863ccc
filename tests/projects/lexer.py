"""A solution to `lexer`, from its handout alone."""

import json
import re
import sys

KEYWORD = "and|break|continue|def|elif|else|False|for|if|in|not|or|pass|return|True|while"
TOKEN = re.compile(
    rf"(?P<keyword>(?:{KEYWORD})\b)|(?P<name>[A-Za-z_]\w*)|(?P<float>\d+\.\d+)|(?P<int>\d+)"
    r"|(?P<operator>->|(?://|\*\*|<<|>>|[-+*/%&|^=!<>])=?|[~()\[\],:.@])"
)


def scan(source: str) -> list[tuple[str, str, int, int]]:
    tokens: list[tuple[str, str, int, int]] = []
    indents, brackets = [0], 0
    lines = source.split("\n")
    for number, line in enumerate(lines, start=1):
        found = list(TOKEN.finditer(line.partition("#")[0]))
        if found and not brackets:
            depth = found[0].start()
            if depth > indents[-1]:
                indents.append(depth)
                tokens.append(("indent", "", number, depth + 1))
            while depth < indents[-1]:
                indents.pop()
                tokens.append(("dedent", "", number, depth + 1))
        for it in found:
            tokens.append((str(it.lastgroup), it[0], number, it.start() + 1))
            brackets += (it[0] in "([") - (it[0] in ")]")
        if found and not brackets:
            tokens.append(("newline", "", number, found[-1].end() + 1))
    return tokens + [("dedent", "", len(lines), 1)] * (len(indents) - 1)


tokens = [dict(zip(["kind", "text", "line", "column"], it)) for it in scan(sys.stdin.read())]
json.dump({"format": "tgc-tokens", "version": 1, "tokens": tokens}, sys.stdout)
