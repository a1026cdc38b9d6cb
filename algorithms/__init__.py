"""The contestants. They release data; they never score themselves."""

# A checkout has this folder at its top too. A second name would make a second copy of each class.
if __name__ != "dpcomp.algorithms":
    raise ImportError(f"Import dpcomp.algorithms, not {__name__}, or each class would exist twice.")
