"""What a desktop expects of a program: help, an About box, a log, a menu entry."""
