workspace(name = "gasket")

load("//third_party:repositories.bzl", "gasket_repositories", "offline_bazel_rules")

offline_bazel_rules()

gasket_repositories()
