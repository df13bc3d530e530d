"""python -m benchmarks.cleaning VISIT_BENCH_FOLDER: faults planted among real photos and texts.

The thresholds were set on the even-numbered photos, in name order. This uses only the odd-numbered ones.
"""

import csv
import io
import json
import string
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import imagehash
import pyarrow.parquet as parquet
from cleanvision import Imagelab
from PIL import Image

from benchmarks.changes import CHANGES, rng
from harness.inputs import encoded, mix_row, write_mix
from workspace import api
from workspace.commands.opening import open_dataset
from workspace.judging.findings import Findings
from workspace.model import silent

Planted = tuple[str, bytes | None, str, str, str]  # the reason or "good", then the image, prompt, chosen and rejected
PHASH_BITS = 8


def secret() -> str:
    digits, name = "".join(rng.choices(string.digits, k=8)), "".join(rng.choices(string.ascii_lowercase, k=7))
    key = "".join(rng.choices(string.ascii_letters + string.digits, k=36))
    phones = [
        f"(415) 7{digits[:2]}-{digits[4:]}",
        f"+44 20 {digits[:4]} {digits[4:]}",
        f"090-{digits[:4]}-{digits[4:]}",
    ]
    return rng.choice([f"{name}@gmail.com", f"{name}.k@uni-bonn.de", f"sk-{key}", f"ghp_{key}", *phones])


def plant(training: list[Path], benchmark: list[Path], texts: list[tuple[str, str, str]]) -> Iterator[Planted]:
    def fresh() -> tuple[str, str, str]:
        prompt, chosen, rejected = rng.choice(texts)
        return f"{prompt} ({rng.randrange(10**6)})", chosen, rejected

    for path in training:
        content, photo = path.read_bytes(), Image.open(path).convert("RGB")
        for change in CHANGES:
            prompt, chosen, rejected = fresh()
            yield "good", content, prompt, chosen, rejected
            yield "near-duplicate", change(photo), prompt.upper(), chosen.replace(" ", "  "), rejected
            yield "good", rng.choice([p for p in training if p != path]).read_bytes(), prompt, chosen, rejected
            yield "good", content, prompt, "Perhaps " + chosen, rejected
            yield "good", change(photo), *fresh()
        prompt, chosen, rejected = fresh()
        words = max((text[1] for text in rng.sample(texts, 3)), key=len).split()
        cut = rng.choice([i for i in range(len(words) // 2, len(words)) if words[i - 1][-1].isalpha()])
        yield "image-missing", None, *fresh()
        yield "image-broken", content[: int(len(content) * rng.uniform(0.02, 0.95))], *fresh()
        yield "image-poor", encoded(photo.resize((rng.randint(4, 31),) * 2)), *fresh()
        yield "image-poor", encoded(Image.new("RGB", photo.size, photo.getpixel((9, 9)))), *fresh()
        yield "empty-answer", content, fresh()[0], chosen, rng.choice(["", " \n"])
        yield "identical-answers", content, fresh()[0], chosen, chosen.replace(" ", "  ") + "\n"
        yield "degenerate-answer", content, fresh()[0], " ".join(words[:cut]), rejected
        yield "degenerate-answer", content, fresh()[0], " ".join(words[:9] + words[9:18] * 12) + ".", rejected
        yield "personal-data", content, fresh()[0], f"Use {secret()} for that. {chosen}", rejected
        yield "contradiction", content, prompt, chosen, rejected
        yield "contradiction", content, prompt, rejected, chosen
    for path in benchmark:
        yield from (("benchmark-leak", change(Image.open(path).convert("RGB")), *fresh()) for change in CHANGES)


def ours(rows: list[Planted], benchmark: list[Path], folder: Path) -> tuple[list[set[str]], set[int]]:
    """The reasons found for each row, and the rows that the cleaned export drops."""
    entries = [
        {"image": p.name, "instruction": p.name, "image_dense_caption": "-", "gpt4_prediction": "-"} for p in benchmark
    ]
    (folder / "bench.json").write_text(json.dumps(entries))
    api.push("visit-bench", folder / "bench.json", images=benchmark[0].parent, vectors=False, home=folder)
    api.push(
        "vision-mix", write_mix(folder / "mix.parquet", (mix_row(*row[1:]) for row in rows)), vectors=False, home=folder
    )
    dataset = open_dataset("vision-mix", folder, silent)
    findings = Findings(dataset).by_item
    reasons = [
        {found.reason for found, _ in findings.get(i, [])} for i in dataset.rows.ids.take(dataset.rows.positions)
    ]
    dropped = parquet.read_table(api.export("vision-mix", folder / "out", home=folder).path / "dropped")
    return reasons, set(dropped["row"].to_pylist())


def with_matcher(rows: list[Planted], benchmark: list[bytes], same: Callable[[bytes, bytes], bool]) -> list[set[str]]:
    """Our rules on the texts, with someone else's idea of the same picture."""
    earlier: dict[str, list[bytes]] = defaultdict(list)
    found = []
    for _, image, *texts in rows:
        key = "".join("".join(texts).casefold().split())
        tests = {"near-duplicate": earlier[key], "benchmark-leak": benchmark}
        found.append({reason for reason, others in tests.items() if image and any(same(image, o) for o in others)})
        earlier[key] += [image] if image else []
    return found


def baselines(rows: list[Planted], benchmark: list[bytes], folder: Path) -> dict[str, list[set[str]]]:
    images = {row[1] for row in rows if row[1] and row[0] != "image-broken"} | set(benchmark)
    hashes = {image: imagehash.phash(Image.open(io.BytesIO(image))) for image in images}
    paths = {image: str(folder / f"{number}.jpg") for number, image in enumerate(images)}
    for image, path in paths.items():
        Path(path).write_bytes(image)
    lab = Imagelab(filepaths=list(paths.values()), verbose=False)
    lab.find_issues(n_jobs=1, verbose=False)
    sets = [*lab.info["near_duplicates"]["sets"], *lab.info["exact_duplicates"]["sets"]]
    group = {path: number for number, members in enumerate(sets) for path in members}
    poor = set(lab.issues.index[lab.issues.is_low_information_issue | lab.issues.is_odd_size_issue])
    by_lab = with_matcher(
        rows, benchmark, lambda a, b: a == b or group.get(paths.get(a), -1) == group.get(paths.get(b), -2)
    )
    return {
        "pHash": with_matcher(
            rows, benchmark, lambda a, b: a in hashes and b in hashes and hashes[a] - hashes[b] <= PHASH_BITS
        ),
        "cleanvision": [
            r | ({"image-poor"} if paths.get(row[1] or b"") in poor else set())
            for r, row in zip(by_lab, rows, strict=True)
        ],
    }


def main(data: Path) -> None:
    photos = list({path.read_bytes(): path for path in sorted((data / "images").iterdir())[1::2]}.values())
    with (data / "single_image_full_dataset.csv").open(encoding="utf-8") as file:
        source = list(csv.DictReader(file))
    texts = [(row["instruction"], row["gpt4_prediction"], row["image_dense_captions"]) for row in source]
    rows = list(plant(photos[30:], photos[:30], texts))
    with tempfile.TemporaryDirectory() as scratch:
        found, dropped = ours(rows, photos[:30], Path(scratch))
        methods = {"ours": found} | baselines(rows, [path.read_bytes() for path in photos[:30]], Path(scratch))
    good = [number for number, row in enumerate(rows) if row[0] == "good"]
    print(f"Good rows lost: {len(dropped.intersection(good))} of {len(good)}. Found, and good rows hit:")
    print("| reason | planted |", " | ".join(methods), "|")
    for reason in sorted({row[0] for row in rows} - {"good"}):
        planted = [number for number, row in enumerate(rows) if row[0] == reason]
        shares = [
            [sum(reason in result[n] for n in part) / len(part) for part in (planted, good)]
            for result in methods.values()
        ]
        cells = [f"{hit:.1%}, {false:.2%}" if hit or false else "no such check" for hit, false in shares]
        print(f"| {reason} | {len(planted)} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
