"""Results for a paper: LaTeX tables and vector figures. No browser and no Django are needed."""
