"""Ratios between the engines, and the tables that show them."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

# One engine's figures on one workload, or its "error". These are the keys of the JSON too.
Row = dict[str, Any]
Rows = dict[str, Row]

CLOCKS = {"wall": "wall", "cpu": "CPU"}
RATIOS = [f"{it}_{clock}" for it in ("slower_than_pocl", "faster_than_oclgrind") for clock in CLOCKS]
# The Oclgrind mode that does the same job as each engine.
OCLGRIND_MODE = {"tgc-checked": "oclgrind-races", "oclgrind-races": "oclgrind-races"}
TITLES = {
    "tgc-unchecked": "tgc `--no-checks`",
    "tgc-checked": "tgc",
    "oclgrind": "Oclgrind",
    "oclgrind-races": "Oclgrind `--data-races`",
    "numba": "Numba's simulator",
}


def add_ratios(rows: Rows) -> None:
    good = {name: row for name, row in rows.items() if "error" not in row}
    for name, row in good.items():
        pocl, oclgrind = good.get("pocl"), good.get(OCLGRIND_MODE.get(name, "oclgrind"))
        for clock in CLOCKS:
            rate = f"rate_{clock}"
            if pocl:
                row[f"slower_than_pocl_{clock}"] = pocl[rate] / row[rate]
            if oclgrind:
                row[f"faster_than_oclgrind_{clock}"] = row[rate] / oclgrind[rate]


def geometric_means(results: dict[str, Rows], engines: Iterable[str]) -> Rows:
    """A mean is given only if every workload has that ratio."""
    means: Rows = {}
    for name in engines:
        rows = [result[name] for result in results.values()]
        keys = [key for key in RATIOS if all(key in row for row in rows)]
        means[name] = {key: statistics.geometric_mean(row[key] for row in rows) for key in keys}
    return means


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def text_table(title: str, rows: Rows) -> str:
    timings = f"  {'engine':<16}{'SCALE':>7}{'wall s':>9}{'work/s':>14}"
    lines = [
        f"{title:<48}{'slower than PoCL':>20}{'faster than Oclgrind':>22}",
        f"{timings}{'wall':>11}{'cpu':>9}{'wall':>13}{'cpu':>9}",
    ]
    for name, row in rows.items():
        if "error" in row:
            lines.append(f"  {name:<16}FAILED: {row['error']}")
            continue
        timing = ""
        if "scale" in row:
            timing = f"{row['scale']:>7}{row['wall_s']:>9.2f}{row['rate_wall']:>14.3e}"
        widths = zip(RATIOS, (11, 9, 13, 9), strict=True)
        ratios = "".join(f"{number(row.get(key)):>{width}}" for key, width in widths)
        lines.append(f"  {name:<16}{timing:<30}{ratios}")
    return "\n".join(lines) + "\n"


def markdown_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def markdown_table(results: dict[str, Rows], means: Rows) -> str:
    """Wall time and then CPU time, as multiples of PoCL's, as docs/performance.md shows them."""
    columns = [(name, clock) for name in means if name != "pocl" for clock in CLOCKS]
    titles = [f"{TITLES[name]}, {CLOCKS[clock]}" for name, clock in columns]
    table = [["Workload", *titles], ["---", *["---:"] * len(columns)]]
    for title, rows in {**results, "**Geometric mean**": means}.items():
        ratios = (rows[name].get(f"slower_than_pocl_{clock}") for name, clock in columns)
        table.append([title, *map(number, ratios)])
    return "\n".join(map(markdown_row, table))
