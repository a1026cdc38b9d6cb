"""Write the Python interface's signatures for editors, which do not run the code.

Run `make stub`.
"""

import inspect
from pathlib import Path

import dpcomp

STUB = Path(dpcomp.__file__).with_suffix(".pyi")
_HEAD = """\
# Made from the tasks' options by `make stub`.
# fmt: off
from typing import Any

import pandas as pd

from dpcomp.dashboard.paper.frames import figure as figure
from dpcomp.dashboard.paper.frames import latex as latex
from dpcomp.errors import InputError as InputError
from dpcomp.python_calls import Source
from dpcomp.python_calls import audit as audit
from dpcomp.python_calls import benchmark as benchmark
from dpcomp.python_calls import inspect as inspect
from dpcomp.python_calls import schema as schema
from dpcomp.releasing.functions import ledger as ledger
from dpcomp.releasing.functions import release as release

__all__: list[str]

def __getattr__(name: str) -> Any: ...
"""


def stub_text() -> str:
    made = [name for name in dpcomp.__all__ if f" as {name}\n" not in _HEAD]
    return _HEAD + "".join(map(_function, made))


def _function(name: str) -> str:
    _, *keywords = inspect.signature(getattr(dpcomp, name)).parameters.values()
    lines = "".join(f"    {each.name}: Any = {each.default!r},\n" for each in keywords)
    return f"def {name}(\n    source: Source,\n    *,\n{lines}) -> pd.DataFrame: ...\n"


if __name__ == "__main__":
    STUB.write_text(stub_text(), "utf-8")
