"""The site's forms. Their checks are those of the command line."""
