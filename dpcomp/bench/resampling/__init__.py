"""The task of pooling resampled records from several sites."""
