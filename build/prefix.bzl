"""Lays build outputs out as they are installed, so that tests run what users get."""

def prefix_tree(name, files):
    """Copies each label to `prefix/DESTINATION`, and gives each libX.so.0 its link libX.so.

    `name` groups them all with `prefix.list`, which names them; `plugins` groups the plugins.

    Args:
      name: the group of all copies.
      files: a list of (destination, label) pairs.
    """
    staged = []
    for destination, label in files:
        staged.append("prefix/" + destination)
        native.genrule(
            name = "stage/" + destination,
            srcs = [label],
            outs = [staged[-1]],
            cmd = "cp -L $< $@",
        )
        if destination.endswith(".so.0"):
            library = staged[-1]
            staged.append(library[:-len(".0")])
            native.genrule(
                name = "link/" + destination,
                srcs = [library],
                outs = [staged[-1]],
                cmd = "ln -s $$(basename $<) $@",
                tags = ["no-cache"],
            )
    native.genrule(
        name = "list",
        outs = ["prefix.list"],
        cmd = "printf '%%s\\n' %s >$@" % " ".join([path[len("prefix/"):] for path in staged]),
    )
    native.filegroup(name = name, srcs = staged + ["prefix.list"])
    native.filegroup(
        name = "plugins",
        srcs = [path for path in staged if path.startswith("prefix/lib64/gasket/")],
    )
