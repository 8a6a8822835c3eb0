"""What goes wrong, in the program's own words."""


class Error(Exception):
    """The program has failed, or died."""


class InputError(Error, ValueError):
    """The program has refused a setting, a file, a name or a move."""
