"""The task of private multiclass classification."""
