"""The Celery workers that run trials, and the supervisor that keeps them going."""

# A checkout has this folder at its top too. A second name would make a second copy of each class.
if __name__ != "dpcomp.workers":
    raise ImportError(f"Import dpcomp.workers, not {__name__}, or each class would exist twice.")
