import io

import numpy as np
import openpyxl

from dpcomp.tables.axes import Variable
from dpcomp.tables.binning import Records, bin_records


def records(names, values):
    """In several runs, as a file gives them."""
    return Records([*map(Variable, names)], lambda: [run.T for run in np.array_split(values, 3)])


def bin_columns(names, values, bounds=None, domain=None):
    return bin_records(records(names, values), bounds, domain)


def workbook(**sheets):
    """Each sheet is a list of rows, or cells by their addresses."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for each in content:
            if isinstance(content, dict):
                sheet[each] = content[each]
            else:
                sheet.append(each)
    book.save(saved)
    return saved.getvalue()
