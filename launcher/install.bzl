"""What this part adds to the installed tree, as (destination, label) pairs."""

_COMMANDS = ["gaspi_cleanup", "gaspi_logger", "gaspi_run"]

INSTALL = [("bin/" + name, "//launcher:" + name) for name in _COMMANDS]
