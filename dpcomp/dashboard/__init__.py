"""The pages: server-rendered templates, htmx for the live parts, and Plotly figures."""
