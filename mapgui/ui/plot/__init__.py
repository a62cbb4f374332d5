"""Figures described as marks, and the widget that shows them."""
