"""The example programs, for a researcher to start from."""

from pathlib import Path

STARTERS = {
    "threshold.py": "Range queries, in Python",
    "c": "Range queries, in C",
    "javascript": "Range queries, in JavaScript",
    "dpbench_wrapper.py": "A class written for DPBench",
    "publisher.py": "Private classification, in Python",
    "resampler.py": "Distributed resampling, in Python",
}


def starter_path(name: str) -> Path:
    return Path(__file__).with_name("programs") / name
