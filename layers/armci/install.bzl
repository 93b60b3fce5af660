"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = []
