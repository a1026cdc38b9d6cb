"""The Celery workers that run trials, and the supervisor that keeps them going."""
