"""A test that runs in the Soft-RoCE guest."""

load("@gasket_rules//:defs.bzl", "sh_test")

def guest_test(name, program, environment = {}, processors = 1):
    """Runs a program from the root of its runfiles.

    Args:
      name: the test.
      program: an executable target's full label.
      environment: a dictionary of variables.
      processors: the guest's. Bazel reserves as many, since ranks that spin on them suffer badly
        when the host takes one away.
    """
    sh_test(
        name = name,
        size = "large",
        srcs = ["//test/softroce:as_test"],
        args = [program.lstrip("/").replace(":", "/")],
        data = ["//test/softroce:harness", program],
        env = dict(environment, SOFTROCE_CPUS = str(processors)),
        tags = ["cpu:%d" % processors],
    )
