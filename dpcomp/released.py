"""Released names that belong to one task. No other shared code names a task."""

DEFAULT_TASK = "ranges"
"""That of `dpcomp run`, of the example histograms, and of a program that names none."""

TASK_COMMANDS = {
    "ranges": "run",
    "ensembles": "classify",
    "resampling": "kde",
    "marginals": "marginals",
    "graph": "graph",
    "stream": "stream",
}
"""In the order that pages list them. Any other task's command is its name."""

TASK_WITH_A_TARGET = "ensembles"
"""That of a request to the API that names a `target` and no task, and of a labelled example."""

OTHER_COMMANDS = {
    "reproduce": "dpcomp.tasks.reproduce:reproduce",
    "release": "dpcomp.releasing.commands:release",
    "ledger": "dpcomp.releasing.commands:ledger",
}
COMMAND_SUMMARIES = {
    "run": "Count records in ranges of one or two columns.",
    "classify": "Publish a table from which others learn a class.",
    "kde": "Pool made-up records from several sites.",
    "marginals": "Publish cross-tabulations, or a synthetic copy of a table.",
    "graph": "Count a network's degrees, edges, triangles or stars.",
    "stream": "Publish a running total or a sliding window at every step.",
    "reproduce": "Run a paper's experiments, and print its figures beside ours.",
    "release": "Make a real private release of counts, tables or synthetic rows.",
    "ledger": "Keep the total privacy budget of real releases.",
}
"""For the list of commands, which loads none of them."""
TAKEN_COMMANDS = {
    *("run", "classify", "kde", "recommend", "reproduce", "audit", "submit", "replay", "inspect"),
    *("datasets", "serve", "worker", "supervise", "token", "backup", "restore", "schema"),
    *("check", "migrate", "makemigrations", "createsuperuser", "changepassword", "shell"),
    *("release", "ledger", "benchmark", "packages"),
}
"""A task with such a name has no command of its own, and is reached by `run --task`."""

FOR_MORE_COLUMNS = "For more, use dpcomp marginals, which the site calls Whole tables."

SHOWN_PARAMETERS = {"rho": "share"}
"""What people are shown, and may type, for a parameter whose name would suggest zCDP's ρ."""

OPTIONS_OF_EVERY_HISTOGRAM = {"scale": "", "workload": ""}
"""The API lists these for an experiment on a histogram, even if its task has neither."""


def command_of(task: str) -> str:
    return TASK_COMMANDS.get(task, task)


def task_of(command: str) -> str:
    return next((task for task, each in TASK_COMMANDS.items() if each == command), command)
