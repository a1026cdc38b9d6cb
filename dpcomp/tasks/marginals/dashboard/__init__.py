"""The pages of whole tables."""
