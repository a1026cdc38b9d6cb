"""Private classification of many classes, by ensembles that learn from published tables."""

from dpcomp.bench.task import ScoreWords, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.ensembles.options import EnsembleOptions
from dpcomp.tasks.ensembles.plan import plan_ensembles
from dpcomp.tasks.ensembles.problem import EnsembleProblem, rival_of

TASK = Task(
    EnsembleProblem.task_name,
    EnsembleProblem,
    Guarantee.PURE_DP,
    ranked_by="accuracy",
    higher_is_better=True,
    runs_per_sample=1,
    rival_of=rival_of,
    title="Private classification",
    purpose="Publish a table from which others learn a class",
    takes="A table with a class to predict",
    options=EnsembleOptions,
    plan=plan_ensembles,
    score=ScoreWords("accuracy", "Accuracy"),
    titles={
        "clientens": "ClientEns",
        "curatorens": "CuratorEns",
        "noens": "NoEns",
        "naive-bayes": "Naive Bayes",
        "logistic": "Logistic regression",
        "diffgen": "DiffGen",
        "grid": "noisy grid",
        "svm": "linear SVM",
        "tree": "decision tree",
        "1-all": "1-All",
        "hamming": "Hamming",
    },
    submissions="dpcomp.tasks.ensembles.submissions:SUBMISSIONS",
    audit="dpcomp.tasks.ensembles.audit.table_pairs:stages",
    benchmarks="dpcomp.tasks.ensembles.benchmarks:BENCHMARKS",
    terminal="dpcomp.tasks.ensembles.terminal:print_accuracies",
    site="dpcomp.tasks.ensembles.site:EnsembleSite",
    pages="dpcomp.tasks.ensembles.dashboard.pages:EnsemblePages",
    explorer="dpcomp.tasks.ensembles.site:EnsembleExplorer",
)
