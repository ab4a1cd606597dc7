"""Deletes each barrier and guard of generated kernels in turn, and expects mcemm-run to notice.

Takes a directory to work in and, for each kernel, a JSON `kernels` entry that may have a `target`.
A mutant that passes must at least do more counted work, as it does without a guard that keeps idle
threads from loading. Otherwise either the checker is blind or the guard is needless.
"""

import json
import re
import subprocess
import sys
from pathlib import Path


def operand_end(text, at, step):
    """Where the operand of a comparison ends, going from `at` in the direction `step`."""
    opening, closing = ("([", ")]")[::step]
    depth = 0
    while depth > 0 or text[at] not in closing + "&|?:,;={":
        depth += (text[at] in opening) - (text[at] in closing)
        at += step
    return at


def find_mutations(text):
    """Yields (begin, end, replacement)."""
    # Loop bounds are not guards, and neither is the arithmetic of an activation.
    ignored = r"//.*|#.*|for \(.*?;.*?;|^static inline \w+ epilogue(?s:.*?)^}"
    code = re.sub(ignored, lambda found: " " * len(found[0]), text, flags=re.MULTILINE)
    # A barrier that orders no memory is there for speed.
    for found in re.finditer(r"\w+_barrier\((?!mem_flags::mem_none).*\);", code):
        yield *found.span(), ""
    for found in re.finditer(r"\s(<|<=|>|>=|==)\s", code):
        begin, end = operand_end(code, found.start(), -1) + 1, operand_end(code, found.end(), 1)
        leaves = re.match(r"[^{;]*\) {\s*(return;|continue|break)", code[end:])
        yield begin, end, " false " if leaves else " true "
    for found in re.finditer(r"\w+\.is_valid_element\(\w+\)", code):
        yield *found.span(), "true"
    # A clamp loses its edge, which is the second operand unless that is a tile's constant size.
    for found in re.finditer(r"\bmin\(", code):
        comma = operand_end(code, found.end(), 1)
        end = operand_end(code, comma + 1, 1)
        first, second = text[found.end() : comma], text[comma + 1 : end]
        keeps_second = second.strip().rstrip("u").isdigit()
        yield found.start(), end, "(" + (second if keeps_second else first)


def run(source, *flags):
    command = ["mcemm-run", source, "--device=cpu", "-j1", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def list_pads(source):
    """By default, only one case reaches the twin of a kernel for long strides."""
    return [[], ["--pad=65536"]] if "_long_strides" in source.read_text() else [[]]


def count_work(source):
    flags = "--count", "--shape=131x133x135,1x1x1,1x1x96", "--format=json"
    reports = [json.loads(run(source, *flags, *pad).stdout) for pad in list_pads(source)]
    keys = "deviceLoadBytes", "threadgroupLoadBytes", "multiplyAdds"
    return sum(work[key] for report in reports for work in report for key in keys)


def count_survivors(entry, directory):
    config, source = directory / "kernel.json", directory / "kernel.metal"
    kernel = json.loads(entry)
    # Guards that another implies. Each excuses one mutant.
    implied = kernel.pop("implied", [])
    config.write_text(json.dumps({"target": kernel.pop("target", "apple7"), "kernels": [kernel]}))
    subprocess.run(["mcemm", config, "-o", source], check=True, capture_output=True)
    text = source.read_text()
    original = run(source)
    assert original.returncode == 0, original.stdout + original.stderr

    mutations, passing = list(find_mutations(text)), []
    assert mutations
    for begin, end, replacement in mutations:
        source.write_text(text[:begin] + replacement + text[end:])
        results = [run(source, *pad) for pad in list_pads(source)]
        output = results[0].stdout + results[0].stderr
        # A mutant that does not compile, with an error at a column, has tested nothing.
        assert not re.search(r"metal:\d+:\d+: error", output), output
        if all(result.returncode == 0 for result in results):
            passing.append((begin, end, count_work(source)))
    source.write_text(text)

    print(f"{entry}: {len(mutations) - len(passing)} of {len(mutations)} mutants fail")
    survivors = 0
    for begin, end, work in passing:
        line, guard = text.count("\n", 0, end) + 1, " ".join(text[begin:end].split())
        if work > count_work(source):
            verdict = "only saves work"
        elif guard in implied:
            implied.remove(guard)
            verdict = "is implied by another guard"
        else:
            survivors += 1
            verdict = "SURVIVES"
        print(f"  line {line}: `{guard}` {verdict}")
    return survivors


def main(directory, *entries):
    Path(directory).mkdir(parents=True, exist_ok=True)
    return sum(count_survivors(entry, Path(directory)) for entry in entries) != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
