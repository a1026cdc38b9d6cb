"""Algorithms in other packages import these from here."""

from dpcomp.privacy.noise import Flags, Floats, Ints, Noise, Stream

__all__ = ["Flags", "Floats", "Ints", "Noise", "Stream"]
