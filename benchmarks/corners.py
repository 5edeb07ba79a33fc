"""Times each feature at a usual size and at ten times that, and awkward inputs against their plain forms.

python benchmarks/corners.py FOLDER
"""

import csv
import sys
from functools import partial
from pathlib import Path

import inputs
from measure import in_turn, ours

USUAL = 50_000
folder = Path(sys.argv[1]).absolute()
home = folder / "workspace"


def cliffs():
    rows = inputs.community(900_000)
    chain = [(node, node + 1, node) for node in range(1500)]
    tree = [(node // 4, node + 1, node) for node in range(1500)]
    shapes = inputs.write_csv(folder / "chain.csv", chain), inputs.write_csv(folder / "tree.csv", tree)
    pairs = {
        "900,000 edges as node-link JSON, against the same records": (
            ["import"],
            [inputs.write_json(folder / f"{wrapped}.json", rows, wrapped=wrapped) for wrapped in (True, False)],
        ),
        "The same in a zip of 1,200 files, against one file": (
            ["import"],
            [inputs.write_zip(folder / "many.zip", rows, 1200), inputs.write_csv(folder / "one.csv", rows)],
        ),
        "Closeness on a chain of 1,500 edges, against a tree": (["analyze", "--influence", "closeness"], shapes),
        "Betweenness on the same": (["analyze", "--influence", "betweenness"], shapes),
    }
    for work, (command, paths) in pairs.items():
        awkward, plain = in_turn(3, *(partial(ours, home, *command, path, fresh=True) for path in paths))
        print(f"| {work} | {awkward.seconds:.2f} s | {plain.seconds:.2f} s | {awkward.seconds / plain.seconds:.1f}x |")


def imports(rows):
    """The arguments for each way in."""
    named = [(f"Doe, {a}", f"Doe, {b}", time) for a, b, time in rows]
    posts = [(index, index - 1 - b % (index + 1), a, time) for index, (a, b, time) in enumerate(rows)]
    dates = inputs.write_csv(folder / "dates.csv", {a: time for a, _, time in rows}.items(), ("id", "time"))
    return {
        "plain CSV": [inputs.write_csv(folder / "plain.csv", rows)],
        "quoted CSV": [inputs.write_csv(folder / "quoted.csv", named, quoting=csv.QUOTE_ALL)],
        "xlsx": [inputs.write_xlsx(folder / "sheet.xlsx", rows)],
        "GEXF": [inputs.write_gexf(folder / "graph.gexf", rows)],
        "`--replies`": [
            inputs.write_csv(folder / "posts.csv", posts, ("id", "parent", "author", "time")),
            *("--replies", "id,parent", "--source", "author"),
        ],
        "`--node-times`": [
            inputs.write_csv(folder / "pairs.csv", [row[:2] for row in rows], ("source", "target")),
            *("--node-times", dates),
        ],
    }


def features(edges):
    rows = inputs.community(edges)
    costs = {f"Import, {way}": ours(home, "import", *given, fresh=True) for way, given in imports(rows).items()}
    labels = [(node, node % 3) for node in range(edges // 10 + 2)]
    attributes = inputs.write_csv(folder / "labels.csv", labels, ("id", "kind"))
    ours(home, "import", folder / "plain.csv", "--name", "n", "--attributes", attributes, fresh=True)
    commands = [
        "analyze n",
        "lifetime n",
        "groups n --cohorts year",
        "groups n --group kind",
        "forecast n",
        "predict n",
        "report n -o -",
        "analyze n --roles 3",
        "analyze n --influence pagerank --snapshots 40",
        "analyze n --influence closeness --snapshots 40",
    ]
    for command in commands:
        ours(home, "prune")
        costs[f"`{command.replace(' n', '', 1).removesuffix(' -o -')}`"] = ours(home, *command.split())
    return costs


folder.mkdir(exist_ok=True)
cliffs()
usual, large = features(USUAL), features(10 * USUAL)
for work, cost in usual.items():
    print(f"| {work} | {cost.seconds:.2f} s | {large[work].seconds:.2f} s |")
