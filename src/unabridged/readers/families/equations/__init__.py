"""Equations as LaTeX, from Office's OMML, MathML and Equation Editor's MTEF."""
