"""Each task's dashboard."""

from dpcomp.dashboard.boards import ensembles, plugged, ranges, resampling
from dpcomp.dashboard.boards.base import Board

BOARDS = {board.folder: board for board in (ranges.BOARD, ensembles.BOARD, resampling.BOARD)}


def board_of(task: str) -> Board:
    return BOARDS.get(task, plugged.BOARD)
