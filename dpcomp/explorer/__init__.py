"""All stored results as one body: looking across them, and filling their gaps."""
