"""Lays build outputs out as they are installed, so that tests run what users get."""

def prefix_tree(name, files):
    """Copies each label to `prefix/DESTINATION`. `name` groups all copies, `plugins` the plugins.

    Args:
      name: the group of all copies.
      files: a list of (destination, label) pairs.
    """
    for destination, label in files:
        native.genrule(
            name = "stage/" + destination,
            srcs = [label],
            outs = ["prefix/" + destination],
            cmd = "cp -L $< $@",
        )
    copies = ["prefix/" + destination for destination, _ in files]
    native.filegroup(name = name, srcs = copies)
    native.filegroup(
        name = "plugins",
        srcs = [copy for copy in copies if copy.startswith("prefix/lib64/gasket/")],
    )
