"""The referee: tasks, settings, trials and the statistics that rank algorithms."""
