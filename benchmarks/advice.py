"""How long `dpcomp recommend` takes at 256 cells, from start to exit.

python benchmarks/advice.py
"""

import tempfile
import time
from pathlib import Path

from tests.system.deployment import Deployment

_EXAMPLES = ["adult-capital-gain", "city-latitudes", "flight-delays", "flight-distances"]
_QUESTIONS = ["--max-error=50", "--max-error=1%", "--max-error=0.00001%", "--epsilon=0.1"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(Path(folder))
        deployment.output("run", _EXAMPLES[0], "--trials=1")  # Compiles, if nothing has yet.
        for example in _EXAMPLES:
            for question in _QUESTIONS:
                start = time.perf_counter()
                deployment.output("recommend", example, "--domain=256", question)
                print(f"{example:20}{question:24}{time.perf_counter() - start:6.1f} s")


if __name__ == "__main__":
    main()
