"""How many secrets are masked, how much harmless text is, and how fast.

    python -m benchmarks.masking [--show] [--rival FILE] [--betterleaks PROGRAM] [--detect-secrets PROGRAM]
        [FOLDER ...]

With no folder it scores the model-labelled set and times 2 MB. With folders it counts the masked lines
in each; `--show` prints them, since only reading them tells which are harmless.
"""

import argparse
import json
import runpy
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from benchmarks.masking_set import PARTS, cases
from moot.evidence.secrets import is_secret_file, mask_secrets, mask_versions

TARGET_SHARE = 0.95
TARGET_S = 2.0
SIZE = 2_000_000
REPEATED = (
    "a", " ", "a1B2", "password", "password=", "password: x1\n", 'token="', "key ",
    "://a:", "curl ", "mysql -u ", "eyJ", "sk-", "-----BEGIN PRIV" + "ATE KEY-----", "login(",
    'DB_PASSWORD="Summer2024!"\n',
)  # fmt: skip
NEVER_ENDED = ('password = "', "token: ", "postgres://app:", "mysql -p", "<password>", "eyJ")


def betterleaks(program, folder):
    """The files and lines that it reports. It validates online only when asked to, and is not asked."""
    command = [program, ".", "--no-banner", "--silent", "--exit-code=0", "--jobs=1", "--output=-", "--jsonl"]
    rows = subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout
    places = [row["finding"]["location"] for row in map(json.loads, rows.splitlines()) if "finding" in row]
    return {(Path(place["path"]), place["start_line"]) for place in places}


def detect_secrets(program, folder):
    command = [program, "--cores=1", "scan", "--all-files", "--no-verify"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    return {(Path(name), row["line_number"]) for name, rows in report["results"].items() for row in rows}


def score(part, maskers, scanners, show):
    labelled = list(cases(part))
    rights = {
        name: [case.is_right(mask(case.text)[0]) for case in labelled] for name, mask in maskers.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        names = [Path(f"case{number}.{case.suffix}") for number, case in enumerate(labelled)]
        for name, case in zip(names, labelled, strict=True):
            (folder / name).write_text(case.text, "utf-8")
        for scanner, program in scanners.items():
            # A scanner is credited for any finding in a case, even one that covers only part of the secret.
            flagged = {name for name, _ in scanner(program, folder)}
            rights[scanner.__name__] = [
                (name in flagged) == bool(case.secret) for name, case in zip(names, labelled, strict=True)
            ]
    for name, right in rights.items():
        secrets = [ok for ok, case in zip(right, labelled, strict=True) if case.secret]
        harmless = [ok for ok, case in zip(right, labelled, strict=True) if not case.secret]
        share = sum(secrets) / len(secrets)
        adds = zip(right, rights["moot"], labelled, strict=True)
        added = sum(ok and not ours for ok, ours, case in adds if case.secret)
        print(
            f"{part}, {name}: {sum(secrets)} of {len(secrets)} secrets, {share:.1%} "
            f"(target {TARGET_SHARE:.0%}: {'met' if share >= TARGET_SHARE else 'MISSED'}); "
            f"{harmless.count(False)} of {len(harmless)} look-alikes"
            + ("" if name == "moot" else f"; finds {added} that moot misses")
        )
    for case, right in zip(labelled, rights["moot"], strict=True):
        if show and not right:
            print("   ", "missed:" if case.secret else "masked:", case.text[:150].rstrip().replace("\n", "⏎"))


def texts(folder):
    """Every UTF-8 file but those that moot withholds by name."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and ".git" not in name.parts and not is_secret_file(name.as_posix()):
            try:
                text = path.read_text("utf-8")
            except UnicodeDecodeError:
                continue
            if "\0" not in text:
                yield name, text


def survey(folder, scanners, show):
    names, lines, masked = set(), 0, 0
    for name, text in texts(folder):
        names.add(name)
        pairs = zip(text.split("\n"), mask_secrets(text)[0].split("\n"), strict=True)
        for number, (before, after) in enumerate(pairs, 1):
            lines += bool(before.strip())
            masked += before != after
            if show and before != after:
                start = max(after.find("[masked]") - 70, 0)
                print(f"    {name}:{number}: {before[start : start + 130].strip()}")
    print(f"{folder.name}: {masked} of {lines:,} lines masked; {lines // 20_000} harmless ones are allowed")
    for scanner, program in scanners.items():
        print(f"    {scanner.__name__} reports {sum(name in names for name, _ in scanner(program, folder))}")


def speed():
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    samples = {"Python's library": "".join(path.read_text("utf-8", "replace") for path in library)}
    samples["The same on one line"] = samples["Python's library"].replace("\n", " ")
    samples |= {f"{piece!r} repeated": piece * (SIZE // len(piece)) for piece in REPEATED}
    samples |= {f"{start!r} never ended": start + "a1B2" * (SIZE // 4) for start in NEVER_ENDED}
    samples["Different passwords"] = "".join(f"DB_PASSWORD=winter{number}\n" for number in range(SIZE // 20))
    for name, text in samples.items():
        report_speed(name, mask_secrets, text)
    report_speed("A diff that changes them all", mask_a_change, samples["Different passwords"])


def mask_a_change(text):
    return mask_versions(text[: len(text) // 2], text[len(text) // 2 :])


def report_speed(name, mask, text):
    """Ten times the text takes ten times as long if masking is linear, and a hundred times if quadratic."""
    tenth, whole = (cpu_seconds(mask, text[:size]) for size in (SIZE // 10, SIZE))
    verdict = "met" if whole < TARGET_S else "MISSED"
    growth = f"{whole / tenth:.0f} times as long as 0.2 MB"
    print(f"{name}: 2 MB in {whole:.2f} s (target {TARGET_S:.0f} s: {verdict}), {growth}")


def cpu_seconds(mask, text):
    return min(timed(mask, text) for _ in range(2))


def timed(mask, text):
    started = time.process_time()
    mask(text)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print the wrong cases, or the masked lines")
    parser.add_argument("--betterleaks", type=Path, metavar="PROGRAM")
    parser.add_argument("--detect-secrets", type=Path, metavar="PROGRAM")
    parser.add_argument("--rival", metavar="FILE", help="a module with a mask_secrets of its own, to score")
    given = parser.parse_args()
    maskers = {"moot": mask_secrets}
    if given.rival:
        maskers["rival"] = runpy.run_path(given.rival)["mask_secrets"]
    programs = {betterleaks: given.betterleaks, detect_secrets: given.detect_secrets}
    scanners = {scanner: program.absolute() for scanner, program in programs.items() if program}
    for folder in given.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
        survey(folder, scanners, given.show)
    if not given.folders:
        for part in PARTS:
            score(part, maskers, scanners, given.show)
        speed()


if __name__ == "__main__":
    main()
