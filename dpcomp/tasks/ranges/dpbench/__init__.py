"""DPBench's whole grid of experiments, run again."""
