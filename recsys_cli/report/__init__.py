"""Result tables in; tables, figures and HTML out. Knows no model."""
