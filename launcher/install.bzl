"""What this part adds to the installed tree, as (destination, label) pairs."""

_COMMANDS = ["gaspi_cleanup", "gaspi_logger", "gaspi_run"]

INSTALL = [("bin/" + name, "//launcher:" + name) for name in _COMMANDS] + [
    ("share/man/man1/%s.1" % name, "//launcher:%s.1" % name)
    for name in _COMMANDS
]
