# UNTESTED: Spack has never run this recipe.
# Copy it to packages/gasket/ of a Spack repository. Then, in a checkout: spack dev-build gasket@develop
from spack.package import Executable, Package, conflicts, depends_on, variant, version

# Variant: the Spack package, and the libraries of `install.sh --with`.
OPTIONAL: dict[str, tuple[str, str]] = {
    "ofi": ("libfabric", "fabric"),
    "verbs": ("rdma-core", "ibverbs,rdmacm"),
    "pmix": ("pmix@4:", "pmix"),
    "armci": ("openmpi", "openmpi"),
    "otf2": ("otf2", "otf2"),
    "scotch": ("scotch", "scotch"),
}


class Gasket(Package):
    """GASPI runtime that replaces GPI-2."""

    version("develop")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("bazel@4.2:7", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cli11", type="build")
    depends_on("fmt@9:", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("spdlog", type="build")
    depends_on("hwloc@2:")
    depends_on("libsodium")
    conflicts("%gcc@:15")

    for option, (package, _) in OPTIONAL.items():
        variant(option, default=option in ("ofi", "verbs"), description=f"Build with {package}")
        depends_on(package, when=f"+{option}")

    def install(self, spec: object, prefix: str) -> None:
        arguments = ["-p", prefix, "--without", "gfortran"]
        paths = [dependency.prefix for dependency in self.spec.dependencies()]
        for option, (_, libraries) in OPTIONAL.items():
            arguments += ["--with" if self.spec.satisfies(f"+{option}") else "--without", libraries]
        # Bazel clears the variables that Spack's compiler wrappers need.
        environment = {
            "CC": self.compiler.cc,
            "CPATH": ":".join(path.include for path in paths),
            "LIBRARY_PATH": ":".join(f"{path.lib}:{path.lib64}" for path in paths),
        }
        Executable("./install.sh")(*arguments, extra_env=environment)
