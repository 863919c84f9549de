"""How far the YAML reader agrees with PyYAML, which must be installed.

    python tests/benchmarks/yaml_against_pyyaml.py [FOLDER...]

It compares seeded documents that PyYAML writes, then each YAML file and Markdown header below the folders.
PyYAML follows YAML 1.1, so it is given 1.2's meanings for unquoted words and its keys are kept as text.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.formats.yaml_scalars import typed
from skill_bench.formats.yaml_subset import YamlError, parse
from skill_bench.skills.frontmatter import read_page, split

PIECES = [*"abc   é😀:#-'\"\\[]{},&*|>!%@?\n\t", "word ", ": ", " #", "- ", "---", "\n\n"]
REFUSED = object()


def value_of(node):
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): value_of(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [value_of(item) for item in node.value]
    if node is None or (not node.style and not node.value):
        return None
    return node.value if node.style else typed(node.value)


def compare(text):
    try:
        theirs = value_of(yaml.compose(text, Loader=yaml.SafeLoader))
    except yaml.YAMLError:
        theirs = REFUSED
    try:
        ours = parse(text)
    except YamlError:
        ours = REFUSED
    if ours == theirs:
        return "agree"
    return "only we refuse" if ours is REFUSED else "only PyYAML refuses" if theirs is REFUSED else "values differ"


def random_value(rng, depth=0):
    kind = rng.randrange(4 if depth < 4 else 2)
    if kind == 2:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 3:
        return {f"k{rng.choice(':# -')}{n}": random_value(rng, depth + 1) for n in range(rng.randrange(4))}
    return "".join(rng.choices(PIECES[: rng.choice([6, len(PIECES)])], k=rng.randrange(40)))


def written_documents(count):
    rng = random.Random(0)
    for number in range(count):
        layout = {
            "default_style": rng.choice([None, None, "'", '"', "|", ">"]),
            "default_flow_style": rng.choice([False, False, None, True]),
            "allow_unicode": rng.random() < 0.5,
            "width": rng.choice([20, 80]),
            "indent": rng.choice([2, 4]),
        }
        yield number, yaml.safe_dump({"top": random_value(rng)}, **layout)


def found_documents(folders):
    for path in (path for folder in folders for path in sorted(Path(folder).rglob("*")) if path.is_file()):
        if path.suffix in (".yaml", ".yml"):
            yield path, read_page(path)
        elif path.suffix == ".md" and (header := split(read_page(path)).header):
            yield path, header


def main():
    for title, documents in (("written", written_documents(5_000)), ("found", found_documents(sys.argv[1:]))):
        results = {name: compare(text) for name, text in documents}
        print(title, dict(Counter(results.values())))
        for name in [name for name, result in results.items() if result != "agree"][:20]:
            print(f"  {results[name]}: {name}")


if __name__ == "__main__":
    main()
