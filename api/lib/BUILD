load(":flavours.bzl", "flavour", "link_description")

package(default_visibility = ["//:__pkg__"])

exports_files([
    "GPI2ConfigVersion.cmake",
    "gasket-plugin.pc",
])

flavour(name = "GPI2")

flavour(
    name = "GPI2-dbg",
    logs_refusals = True,
)

flavour(
    name = "GPI2-stats",
    prints_counters = True,
)

[link_description(
    name = "describe/" + file,
    out = file,
    library = "//api:entry_points",
    template = file + ".in",
) for file in [
    "GPI2.pc",
    "GPI2Config.cmake",
]]
