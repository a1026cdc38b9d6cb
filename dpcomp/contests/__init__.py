"""Benchmarks that users define on a site, and the contests that they host on them."""
