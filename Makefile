# Thin over Bazel. A target first installs what it lacks: see build/provide.
BAZEL ?= bazel
BAZEL_FLAGS ?=
TESTS ?= //...
FUZZ_SECONDS ?= 60
export BAZEL

BUILD_COMMAND = build/bazel build $(BAZEL_FLAGS)
FOR_BUILDING = build/provide 'run build'
FOR_TESTING = build/provide 'run build test'
HEAT = bazel-bin/prefix/bin/gaspi_run -n 4 bazel-bin/examples/heat

.NOTPARALLEL:
.PHONY: all gpi run check sanitize sanitize-all fuzz aarch64 libfabric2 tests examples docs lint \
  portable rpm deb dist clean

all:
	$(FOR_TESTING) $(BUILD_COMMAND) //...

# The installed tree, as bazel-bin/prefix.
gpi:
	$(FOR_BUILDING) $(BUILD_COMMAND) //:tree

run:
	build/provide run $(BUILD_COMMAND) //examples:heat //:prefix/bin/gaspi_run //:plugins
	GASPI_TRANSPORT=shm $(HEAT)
	GASPI_TRANSPORT=ofi GASPI_OFI_PROVIDER=sockets $(HEAT)

check:
	@$(FOR_TESTING) build/check $(BAZEL_FLAGS) $(TESTS)

# Under the sanitizers: the part that CI runs, or the whole conformance suite and all layers.
sanitize: SANITIZED = //test/sanitizers:quick
sanitize-all: SANITIZED = //test/sanitizers:reports_test //test/conformance/... //layers/...
sanitize sanitize-all:
	@status=0; for config in asan_ubsan tsan; do \
	  $(FOR_TESTING) build/check $(BAZEL_FLAGS) --config=$$config --symlink_prefix=/ $(SANITIZED) || status=1; \
	done; exit $$status

fuzz:
	@build/install-packages run build fuzz
	test/fuzz/run $(FUZZ_SECONDS)

aarch64:
	@build/install-packages run aarch64
	build/aarch64 $(BAZEL_FLAGS)

libfabric2:
	$(FOR_TESTING) build/libfabric2 $(BAZEL_FLAGS)

tests:
	$(FOR_TESTING) $(BUILD_COMMAND) --build_tests_only $(TESTS)

examples:
	$(FOR_TESTING) $(BUILD_COMMAND) //examples/...

docs:
	@build/provide docs packaging/make-reference out/docs

lint:
	@build/install-packages run build test lint
	build/lint

portable:
	build/in-conda 'run docs portable' packaging/make-portable out $(BAZEL_FLAGS)

rpm: portable
	build/in-conda rpm packaging/make-rpm out

deb:
	@build/install-packages run build docs
	$(BUILD_COMMAND) //:tree
	packaging/make-deb bazel-bin/prefix out

# The release tarball, of the committed sources.
dist:
	packaging/make-tarball out

clean:
	rm -rf out
	if command -v $(BAZEL) >/dev/null; then $(BAZEL) clean; else rm -f bazel-*; fi
