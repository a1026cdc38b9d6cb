# Made from the tasks' options by `make stub`.
# fmt: off
from typing import Any

import pandas as pd

from dpcomp.errors import InputError as InputError
from dpcomp.planning.python_calls import Source
from dpcomp.planning.python_calls import audit as audit
from dpcomp.planning.python_calls import inspect as inspect
from dpcomp.planning.python_calls import schema as schema
from dpcomp.releasing.functions import ledger as ledger
from dpcomp.releasing.functions import release as release

__all__: list[str]

def __getattr__(name: str) -> Any: ...
def classify(
    source: Source,
    *,
    target: Any = None,
    ignore: Any = None,
    features: Any = None,
    split: Any = None,
    folds: Any = None,
    taxonomy: Any = None,
    schemes: Any = None,
    publisher: Any = None,
    specializations: Any = None,
    learner: Any = None,
    code: Any = None,
    width: Any = None,
    zeros: Any = None,
    decoding: Any = None,
    classes: Any = None,
    attributes: Any = None,
    size: Any = None,
    epsilons: Any = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    trials: Any = 25,
    seed: Any = 0,
    jobs: Any = None,
    reading: Any = None,
) -> pd.DataFrame: ...
def kde(
    source: Source,
    *,
    target: Any = None,
    ignore: Any = None,
    features: Any = None,
    split: Any = None,
    test_share: Any = None,
    sites: Any = None,
    site_column: Any = None,
    resampler: Any = None,
    kernel: Any = None,
    bandwidth: Any = None,
    learners: Any = None,
    trials: Any = 25,
    seed: Any = 0,
    jobs: Any = None,
    reading: Any = None,
) -> pd.DataFrame: ...
def marginals(
    source: Source,
    *,
    person: Any = None,
    caps: Any = None,
    schema: Any = None,
    columns: Any = None,
    ways: Any = None,
    tables: Any = None,
    bins: Any = None,
    target: Any = None,
    algorithms: Any = None,
    epsilons: Any = (0.1, 0.3, 1.0, 3.0, 10.0),
    delta: Any = None,
    rhos: Any = None,
    trials: Any = 5,
    settle: Any = False,
    seed: Any = 0,
    jobs: Any = None,
    reading: Any = None,
) -> pd.DataFrame: ...
def recommend(
    source: Source,
    *,
    columns: Any = None,
    weight: Any = None,
    bounds: Any = None,
    domain: Any = None,
    person: Any = None,
    caps: Any = None,
    schema: Any = None,
    scale: Any = None,
    workload: Any = None,
    post: Any = None,
    max_error: Any = None,
    max_query_error: Any = None,
    max_relative_error: Any = None,
    above: Any = None,
    epsilon: Any = None,
    for_release: Any = False,
    public_count: Any = False,
    algorithms: Any = None,
    epsilons: Any = None,
    delta: Any = None,
    trials: Any = None,
    seed: Any = 0,
    ways: Any = None,
    tables: Any = None,
    bins: Any = None,
    jobs: Any = None,
    reading: Any = None,
    task: Any = None,
) -> pd.DataFrame: ...
def run(
    source: Source,
    *,
    columns: Any = None,
    weight: Any = None,
    bounds: Any = None,
    domain: Any = None,
    person: Any = None,
    caps: Any = None,
    schema: Any = None,
    scale: Any = None,
    workload: Any = None,
    post: Any = None,
    algorithms: Any = None,
    epsilons: Any = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    delta: Any = None,
    rhos: Any = None,
    trials: Any = 25,
    settle: Any = False,
    seed: Any = 0,
    jobs: Any = None,
    reading: Any = None,
    task: Any = None,
) -> pd.DataFrame: ...
