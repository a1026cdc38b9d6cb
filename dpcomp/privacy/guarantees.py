"""What an algorithm promises about its output."""

import enum


class Guarantee(enum.Enum):
    PURE_DP = "ε-differential privacy"
    NONE = "no privacy guarantee"
