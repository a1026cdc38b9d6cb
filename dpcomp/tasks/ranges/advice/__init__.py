"""The adviser: from an acceptable error to an epsilon and an algorithm."""
