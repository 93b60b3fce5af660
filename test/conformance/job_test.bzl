"""A test that is one job of gaspi_run."""

load("@gasket_rules//:defs.bzl", "sh_test")

def job_test(name, program, ranks, environment, arguments = [], scale = 1, wrapper = [], tags = []):
    """Runs `program` on `ranks` local ranks, and passes if gaspi_run succeeds.

    Args:
      name: the test.
      program: the GASPI program's label.
      ranks: how many.
      environment: a dictionary of variables.
      arguments: the program's.
      scale: GASKET_TEST_SCALE.
      wrapper: the label and arguments of a program that starts each rank.
      tags: as for any test.
    """
    wrapping = ["$(rootpath %s)" % wrapper[0]] + wrapper[1:] if wrapper else []
    sh_test(
        name = name,
        srcs = ["//test/conformance/wrappers:run"],
        args = ["$(rootpath //:prefix/bin/gaspi_run)", "-n", str(ranks)] + wrapping +
               ["$(rootpath %s)" % program] + arguments,
        data = ["//:prefix/bin/gaspi_run", program] + wrapper[:1],
        env = dict(environment, GASKET_TEST_SCALE = str(scale)),
        tags = tags,
    )
