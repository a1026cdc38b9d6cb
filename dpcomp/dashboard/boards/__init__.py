"""Each task's dashboard. Its templates are in the folder of the task's name."""

from dpcomp.dashboard.boards import ensembles, ranges, resampling

BOARDS = {"ranges": ranges.BOARD, "ensembles": ensembles.BOARD, "resampling": resampling.BOARD}
