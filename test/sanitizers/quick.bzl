"""What CI runs under the sanitizers."""

load("@gasket_rules//:defs.bzl", "sh_test")
load("//layers/armci:defs.bzl", "with_global_arrays")
load("//test/conformance:job_test.bzl", "job_test")
load("//test/conformance:transports.bzl", "ALL_TRANSPORTS", "MAIN_TRANSPORTS")

def _job(name, environment, program = "suite", scale = 0.02, ranks = 3, **arguments):
    job_test(
        name = name + "_test",
        environment = environment,
        program = "//test/conformance:" + program,
        ranks = ranks,
        scale = scale,
        tags = ["manual"],
        **arguments
    )

def _some_cases(test, cases):
    sh_test(
        name = test.split(":")[1],
        srcs = ["//test/conformance/wrappers:run"],
        args = ["$(rootpath %s)" % test, "--gtest_filter=" + cases],
        data = [test],
        tags = ["manual"],
    )

def quick_tests(name):
    """Declares the tests, and the suite `name` of all that the package has by then.

    Args:
      name: the suite.
    """
    for transport, environment in MAIN_TRANSPORTS:
        _job("conformance_" + transport, environment)
        _job("soak_" + transport, environment, "soak", scale = 0.2, arguments = ["2"])

    # No leak in libfabric is ignored here.
    for transport, environment in ALL_TRANSPORTS:
        if transport == "rxm":
            _job("conformance_rxm", environment, ranks = 2)

    # Here bound memory travels in messages, and the order between threads runs through other ranks.
    _job(
        "conformance_no_cross_memory",
        {"GASPI_TRANSPORT": "shm"},
        wrapper = ["//test/conformance/wrappers:deny_cross_memory"],
    )

    _some_cases("//layers/tagaspi/test:tagaspi_test", "-*NoSuccessorRunsEarly*")
    _some_cases("//layers/trace/test:recording_test", "-*IoOfMpich")
    for test in with_global_arrays(["//layers/armci/test:armci_test"]):
        _some_cases(test, "*ArmciKeepsItsPromises/*:*ResultsOfArmciMpi/ofi")

    native.test_suite(
        name = name,
        tags = ["manual"],
        tests = [rule for rule in native.existing_rules().keys() if rule.endswith("_test")],
    )
