"""Methods by which a site makes up records in place of its own."""
