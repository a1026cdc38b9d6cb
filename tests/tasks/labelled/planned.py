"""Planning a run on a labelled example."""

from dpcomp.bench.task import get_task
from dpcomp.bundled.table_examples import table_examples
from dpcomp.planning.planner import options_of, plan_run
from dpcomp.planning.runs import RunContext


def planned(name, task="ensembles", *, with_companions=False, **given):
    example, task = table_examples()[name], get_task(task)
    context = RunContext(example.table(), example, with_companions=with_companions)
    return plan_run(task, options_of(task).parse(**given), context)
