"""What users bring: datasets and workloads, each kept as the file it came in."""
