"""Range queries, by the method of DPBench (Hay et al., SIGMOD 2016)."""
