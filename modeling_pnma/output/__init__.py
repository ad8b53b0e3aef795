"""How every file and folder is written: locked, made aside, and put in place only when it is whole."""
